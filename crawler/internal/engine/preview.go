package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/index"
)

// Preview returns the record and the document that a first run would make of the
// page that a URL in normal form leads to.
func (c *Source) Preview(ctx context.Context, normal string) (*page.Page, *index.Document, error) {
	ctx, r, finish := c.newRun(ctx, backend.KindCrawl, backend.NewMemory(), nil)
	defer finish()
	r.visitor.Trial = true
	r.adopt(ctx, ledger.State{Epoch: 1})
	r.rules.Visits = func(string) bool { return false }
	probe, err := r.probe(ctx, normal)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, nil, err
	}
	p := page.Page{Key: c.Visits.URLs.Key(probe.url), Outcome: probe.failure}
	p.Spell(probe.url)
	var w page.Write
	if probe.isSitemap() {
		p.Outcome = page.Outcome{Reason: page.UnsupportedType, Detail: "it is a sitemap or feed, which is never indexed"}
	} else if probe.failure.Reason == "" {
		v := page.Visit{Now: time.Now()}
		if verdict := r.inScope.With(probe.twins...).Check(probe.url); verdict.Reason == page.FollowOnly {
			v.FollowOnly = verdict
		}
		p, w = r.rules.Decide(p, &probe.result.FetchResult, v)
	}
	p.Doc = page.Doc{}
	return &p, w.Document, nil
}

// Download fetches a file, and asks neither scope nor robots.txt.
func (c *Source) Download(ctx context.Context, clean string) (visit.File, error) {
	ctx, r, finish := c.newRun(ctx, backend.KindCrawl, nil, nil)
	defer finish()
	f, failure := r.visitor.Download(ctx, clean, c.Visits.SitemapBytes, c.Visits.MaxRedirects, func(_, _ string) bool { return true })
	switch {
	case failure.Reason != "" && ctx.Err() != nil:
		return f, context.Cause(ctx)
	case failure.Reason != "":
		return f, errors.New(failure.Detail)
	case f.Body.Cut:
		f.Body.Close()
		return f, fmt.Errorf("it is larger than the limit of %d bytes", c.Visits.SitemapBytes)
	}
	return f, nil
}
