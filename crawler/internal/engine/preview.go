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
func (e *Engine) Preview(ctx context.Context, normal string) (*page.Page, *index.Document, error) {
	ctx, parts, done := newParts(ctx, e.Source, ledger.Report{}, backend.NewMemory(), nil)
	defer done()
	parts.visitor.Trial = true
	parts.rebuildPolicy(ctx, ledger.State{Epoch: 1})
	rules := *parts.policy.Rules
	rules.Visits = func(string) bool { return false }
	probe, err := parts.prober().Probe(ctx, normal)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, nil, err
	}
	p := page.Page{Key: e.Source.Key(probe.URL), Outcome: probe.Failure}
	p.Spell(probe.URL)
	var w page.Write
	if probe.IsSitemap() {
		p.Outcome = page.Outcome{Reason: page.UnsupportedType, Detail: "it is a sitemap or feed, which is never indexed"}
	} else if probe.Works() {
		verdict := parts.policy.Scope.With(probe.Twins...).Check(probe.URL)
		p, w = rules.Decide(p, &probe.Result.FetchResult, page.NewVisit(time.Now(), verdict))
	}
	p.Doc = page.Doc{}
	return &p, w.Document, nil
}

// Download fetches a file, and asks neither scope nor robots.txt.
func (e *Engine) Download(ctx context.Context, clean string) (visit.File, error) {
	ctx, parts, done := newParts(ctx, e.Source, ledger.Report{}, nil, nil)
	defer done()
	v := parts.visitor
	f, failure := v.Download(ctx, clean, v.SitemapBytes, v.MaxRedirects, func(_, _ string) bool { return true })
	switch {
	case failure.Reason != "" && ctx.Err() != nil:
		return f, context.Cause(ctx)
	case failure.Reason != "":
		return f, errors.New(failure.Detail)
	case f.Body.Cut:
		f.Body.Close()
		return f, fmt.Errorf("it is larger than the limit of %d bytes", v.SitemapBytes)
	}
	return f, nil
}
