package document

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/internal/mediatype"
	"github.com/spinne/spinne/extract/internal/structure"
)

// Properties are what a file says about itself. Dates are as in RFC 3339.
type Properties struct {
	Title, Author, Description, Keywords, Language string
	Created, Modified                              string
	// HeadingIsTitle says that the format has its title in the first heading.
	HeadingIsTitle bool
}

// A Finisher turns content into a result.
type Finisher struct{ pages extract.Extractor }

// NewFinisher returns a finisher that makes Markdown with r, unless that is nil.
func NewFinisher(r extract.Renderer) Finisher {
	pages, _ := extract.New(extract.WithSettings(extract.Settings{Markdown: r})) // only expressions can be wrong
	return Finisher{pages}
}

// Revision changes with the finisher's code and settings.
func (f Finisher) Revision() string { return f.pages.Info().Revision }

// Finish returns the result for in, whose content is in b.
func (f Finisher) Finish(ctx context.Context, in *extract.Input, p Properties, b *Builder) (*extract.Result, error) {
	e := html.EscapeString
	var head strings.Builder
	fmt.Fprintf(&head, `<!DOCTYPE html><html lang="%s"><title>%s</title>`, e(p.Language), e(p.Title))
	fmt.Fprintf(&head, `<meta name=author content="%s"><meta name=description content="%s">`, e(p.Author), e(p.Description))
	fmt.Fprintf(&head, `<meta name=keywords content="%s">`, e(p.Keywords))
	fmt.Fprintf(&head, `<meta property=article:published_time content="%s">`, e(p.Created))
	fmt.Fprintf(&head, `<meta property=article:modified_time http-equiv=last-modified content="%s"><body>`, e(p.Modified))
	b.closeTo(0)
	res, err := f.pages.Extract(ctx, &extract.Input{
		URL: in.URL, MediaType: mediatype.HTML, Charset: "utf-8", MaxLinks: in.MaxLinks,
		Body: slices.Concat([]byte(head.String()), b.buf),
	})
	if err != nil {
		return nil, err
	}
	// A file is no page: it neither speaks to robots nor redirects.
	res.Meta, res.Refresh, res.Base, res.Canonical, res.Shell = nil, nil, "", "", false
	if (strings.TrimSpace(p.Title) == "" && !p.HeadingIsTitle) || structure.IsPlaceholder(res.Title) {
		res.Title = "" // the file's name is a better one
	}
	res.Warnings = append(res.Warnings, b.warnings...)
	if b.full {
		res.Warnings = append(res.Warnings, fmt.Sprintf("the text is cut off after %d MB", maxBytes>>20))
	}
	return res, nil
}
