// Package commonmark extracts text, sections and links from Markdown files, with
// GitHub's extensions and front matter. Package markdown goes the other way.
package commonmark

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/internal/detach"
	"github.com/spinne/spinne/extract/internal/document"
	"github.com/spinne/spinne/extract/internal/mediatype"
	"github.com/spinne/spinne/internal/textfile"
)

// behaviour is part of the revision. Raise it with each change that gives
// another result for the same file.
const behaviour = "1"

// Config has the settings of [New]. The zero value is ready.
type Config struct {
	// Markdown makes Markdown and chunks. Default: nil, for neither.
	Markdown extract.Renderer
}

// New returns an extractor for Markdown files.
func New(c Config) extract.Extractor {
	return &document.Format{
		MediaTypes: []string{mediatype.Markdown},
		Revision:   behaviour,
		Finisher:   document.NewFinisher(c.Markdown),
		Read:       read,
	}
}

func read(ctx context.Context, in *extract.Input, b *document.Builder) (document.Properties, error) {
	properties, text := cutFrontMatter(textfile.DecodeLines(in.Body, in.Charset))
	properties.HeadingIsTitle = true
	page, err := detach.Call(ctx, func() ([]byte, error) { return render(text) })
	if err != nil {
		return properties, fmt.Errorf("the Markdown cannot be read: %w", err)
	}
	b.HTML(page)
	return properties, nil
}

// hidingTag matches a tag within a line that would hide all the text after it.
// There it is a word of the prose, as it is on GitHub.
var hidingTag = regexp.MustCompile(`(?i)(\S[ \t]*)<((?:title|textarea|style|xmp|iframe|noembed|script|plaintext|template)>)`)

func render(text []byte) ([]byte, error) {
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.GFM, extension.Footnote, extension.DefinitionList),
		goldmark.WithParserOptions(parser.WithAutoHeadingID(), parser.WithHeadingAttribute()),
		goldmark.WithRendererOptions(html.WithUnsafe()), // only its words and links are kept
	)
	var page bytes.Buffer
	err := markdown.Convert(text, &page, parser.WithContext(parser.NewContext(parser.WithIDs(anchors{}))))
	return hidingTag.ReplaceAll(page.Bytes(), []byte("$1&lt;$2")), err
}

// anchors names headings as GitHub does, in any script. It counts each name's uses.
type anchors map[string]int

var linkTarget = regexp.MustCompile(`\]\([^)]*\)`)

func (a anchors) Generate(heading []byte, _ ast.NodeKind) []byte {
	id := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.N):
			return unicode.ToLower(r)
		}
		return -1
	}, string(linkTarget.ReplaceAll(bytes.TrimSpace(heading), nil)))
	a[id]++
	if a[id] > 1 {
		return fmt.Appendf(nil, "%s-%d", id, a[id]-1)
	}
	return []byte(id)
}

func (a anchors) Put(id []byte) { a[string(id)]++ }
