package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
)

// PushNumber stands for the run in what a push changes, until that is stored.
const PushNumber = -1

// Remove deletes the documents of pages now, and returns their records.
func (e *Engine) Remove(ctx context.Context, urls ...string) ([]*page.Page, error) {
	return e.push(ctx, urls, func(ctx context.Context, p *parts, urls []string) (pages []*page.Page, err error) {
		for _, url := range urls {
			after, err := pushChange(ctx, p, url, func(e *ledger.Edit) error {
				e.Write = e.After.Remove(PushNumber)
				e.After.Outcome = page.Outcome{Reason: page.Dropped, Detail: "the application had it removed", Unreached: e.After.Outcome.Unreached}
				e.After.Last.Epoch = 0 // its links still count
				return nil
			})
			if err != nil {
				return pages, err
			}
			pages = append(pages, after)
		}
		return pages, nil
	})
}

// push has act work on single pages, outside any run.
func (e *Engine) push(ctx context.Context, urls []string, act func(context.Context, *parts, []string) ([]*page.Page, error)) ([]*page.Page, error) {
	normal := make([]string, len(urls))
	for i, url := range urls {
		var err error
		normal[i], err = e.Source.Visits.URLs.Normal(url)
		if err != nil {
			return nil, fmt.Errorf("%q is %w", page.Shown(page.BadLink(url)), err)
		}
	}
	report := ledger.Report{Source: e.Source.Name, Kind: backend.KindCrawl, Number: PushNumber}
	ctx, p, done := newParts(ctx, e.Source, report, e.Source.Storage, e.Source.Indexer)
	defer done()
	known, _, err := p.ledger.State(ctx)
	if err != nil {
		return nil, err
	}
	p.rebuildPolicy(ctx, known)
	pages, err := act(ctx, p, normal)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return pages, err
}

// pushChange stores what fn makes of a page, and leaves what belongs to runs as it is.
func pushChange(ctx context.Context, p *parts, url string, fn func(*ledger.Edit) error) (*page.Page, error) {
	rules := p.policy.Rules
	for {
		before, err := p.ledger.LoadOne(ctx, p.source.Key(url), true)
		if err != nil {
			return nil, err
		}
		e := &ledger.Edit{Before: before, After: *before}
		if !before.Doc.Present {
			e.After.Spell(url)
		}
		if e.After.ChangedIn == PushNumber {
			e.After.ChangedIn = 0
		}
		if err := cmp.Or(fn(e), ctx.Err()); err != nil {
			return nil, err
		}
		e.After.KeepCrawl(before)
		e.After.Met = time.Now().Unix()
		e.After.Pushes++
		if err := p.ledger.Apply(ctx, []*ledger.Edit{e}, func(e *ledger.Edit) { e.FailRefused(rules, time.Now()) }); err != nil {
			return nil, err
		}
		if e.Conflict {
			continue
		}
		if e.Refused != nil { // no sweep follows, to give the old document its ACL
			edits, err := p.ledger.ReviseKeys(ctx, []string{before.Key}, func(e *ledger.Edit) (bool, error) { return false, e.RecomputeACL(ctx, rules) })
			if err != nil {
				return nil, err
			}
			e = edits[0]
		}
		p.progress.Observe(&e.After, PushNumber)
		return &e.After, nil
	}
}
