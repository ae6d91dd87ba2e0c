package crawler

import (
	"context"
	"fmt"
	"io"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/index"
)

// A Preview is what a first run would make of one page, sitemaps and canonicals aside.
type Preview struct {
	// Outcome is that of the page at which the redirects ended.
	Outcome Outcome
	// Document is nil if the page would not be indexed.
	Document *index.Document
	// Links are the distinct links, in normal form.
	Links []string
}

// Preview fetches and extracts one page with the source's options, and stores
// nothing. A page that fails is no error: see the outcome.
func (c *Crawler) Preview(ctx context.Context, url string) (*Preview, error) {
	normal, err := c.source.Normal(url)
	if err != nil {
		return nil, fmt.Errorf("%q is %w", page.Shown(page.BadLink(url)), err)
	}
	p, doc, err := c.engine.Preview(ctx, normal)
	if err != nil {
		return nil, fmt.Errorf("previewing %s: %w", normal, err)
	}
	preview := &Preview{Outcome: outcomeOf(p), Document: doc}
	for link := range p.Links.All() {
		if !page.IsBadURL(link.URL) {
			preview.Links = append(preview.Links, link.URL)
		}
	}
	return preview, nil
}

// A Download is a file as the crawler would get it. It must be closed.
type Download struct {
	io.ReadCloser
	// URL is where the redirects ended.
	URL string
}

// Download fetches a file, such as a robots.txt or a sitemap, with the source's
// headers, logins and retries. It follows redirects to any host, and asks neither
// scope nor robots.txt. A file over [Limits.SitemapBytes] is an error.
func (c *Crawler) Download(ctx context.Context, url string) (*Download, error) {
	clean, err := configuredURL(url)
	if err != nil {
		return nil, err
	}
	f, err := c.engine.Download(ctx, clean)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", clean, err)
	}
	return &Download{spooled{f.Body.Reader(), f.Body}, f.URL}, nil
}

type spooled struct {
	io.Reader
	spool *visit.Spool
}

func (s spooled) Close() error {
	s.spool.Close()
	return nil
}
