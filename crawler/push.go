package crawler

import (
	"context"

	"github.com/spinne/spinne/crawler/internal/engine"
	"github.com/spinne/spinne/crawler/internal/page"
)

// Refresh fetches pages now and brings their documents up to date, as a content
// system's hook would have it. It returns the outcome of each URL, and can work
// beside a run. It follows redirects and canonicals, but no links.
//
// A page that is gone loses its document, without the guard, if a start URL or
// sitemap works and a second request agrees, three back-offs later. A page that nothing links to stays until the next complete run.
// The source's sitemaps are read first, so that no new text goes out under an old
// ACL: push many URLs in one call.
func (c *Crawler) Refresh(ctx context.Context, urls ...string) ([]Outcome, error) {
	return pushed(c.engine.Refresh(ctx, urls...))
}

// Remove deletes the documents of pages now, without a request, and returns the
// outcome of each URL. A page that is still there comes back with the next run
// that reaches it: exclude it from the scope to keep it out.
func (c *Crawler) Remove(ctx context.Context, urls ...string) ([]Outcome, error) {
	return pushed(c.engine.Remove(ctx, urls...))
}

func pushed(pages []*page.Page, err error) ([]Outcome, error) {
	var outcomes []Outcome
	for _, p := range pages {
		outcomes = append(outcomes, changed(p, engine.PushNumber))
	}
	return outcomes, err
}
