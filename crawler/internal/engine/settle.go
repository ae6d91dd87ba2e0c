package engine

import (
	"context"
	"slices"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
)

// maxRedos bounds how often one run fetches a page again to settle it.
const maxRedos = 3

// settle decides what depends on several pages: which ACLs the target of
// redirects inherits, which redirects are loops, and which pages are aliases. It
// reports whether it has queued pages to be fetched again.
func (r *run) settle(ctx context.Context) (more bool, err error) {
	graph := page.Graph{
		Load: func(url string) (*page.Page, error) { return r.ledger.LoadOne(ctx, r.Visits.URLs.Key(url), false) },
		Run:  r.id.Number, Complete: r.Complete, MaxHops: r.Visits.MaxRedirects,
	}
	// All inheritances are added before any is taken away, so no ACL widens between.
	unsettled := false
	err = r.ledger.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
		bequests := map[string][]page.Listing{}
		for _, p := range pages {
			unsettled = unsettled || p.Last.Redirect != "" || p.Last.Canonical != "" || p.Redo || r.doubted(p) || p.Outcome == postponed
			if !p.Listed() {
				continue
			}
			chain, _, err := graph.Chain(p)
			if err != nil {
				return err
			}
			for _, heir := range chain {
				bequests[heir.Key] = append(bequests[heir.Key], p.ListingsForTarget(true)...)
			}
		}
		return r.bequeath(ctx, bequests)
	})
	if err != nil || !unsettled {
		return false, err
	}
	err = r.ledger.ReviseAll(ctx, func(e *ledger.Edit) (bool, error) { return r.settlePage(ctx, graph, e) }, func(edits []*ledger.Edit) error {
		var tasks []backend.Task
		for _, e := range edits {
			p := &e.After
			if p.Outcome.Reason != e.Before.Outcome.Reason {
				r.observe(p)
			}
			if (p.Redo || p.Outcome == postponed) && p.Run == r.id.Number {
				task := r.task(p.URL(), p.FoundOn, path{p.Depth, r.Visits.MaxRedirects})
				task.Again = true
				tasks = append(tasks, task)
			}
		}
		if len(tasks) == 0 {
			return nil
		}
		more = true
		return r.frontier.Add(ctx, r.id, tasks)
	})
	return more, err
}

// doubted reports whether a page may have gone stale since its visit.
func (r *run) doubted(p *page.Page) bool {
	return p.Inherits() || p.Outcome.Reason == page.Indexed && p.Run == r.id.Number && (p.Last.Epoch != r.rules.Epoch || !p.Doc.Present)
}

func (r *run) settlePage(ctx context.Context, graph page.Graph, e *ledger.Edit) (changed bool, err error) {
	p := &e.After
	doubted := r.doubted(p)
	if changed, err = disinherit(graph, p); changed && err == nil {
		err = r.reconsider(ctx, e)
	}
	if err != nil || !p.Reached(r.id.Number) || p.Redo {
		return changed, err
	}
	redo, outcome := false, p.Outcome
	switch reason := outcome.Reason; {
	case reason == page.Redirect:
		_, loops, err := graph.Chain(p)
		if err != nil {
			return false, err
		}
		// Once more first: another hop may have set the cookie that ends the loop.
		if redo = loops && p.Redone == 0; loops && !redo {
			p.Outcome.Reason, p.Outcome.Detail = page.RedirectLoop, outcome.Detail+", and the redirects do not end"
		}
	case p.Last.Canonical != "" && (reason == page.Indexed || reason == page.CanonicalAlias):
		standing, err := graph.Standing(p)
		if err != nil {
			return false, err
		}
		redo = standing == page.Own && reason == page.CanonicalAlias
		if standing == page.Alias && reason == page.Indexed {
			alias := page.AliasOf(p.Last.Canonical)
			p.Outcome.Reason, p.Outcome.Detail = alias.Reason, alias.Detail
			p.Last.Outcome.Reason, p.Last.Outcome.Detail = alias.Reason, alias.Detail
		}
	}
	if reason := p.Outcome.Reason; doubted && p.Last.Hash != "" && (reason == page.Indexed || reason == page.FollowOnly || reason == page.Dropped) {
		redo = redo || r.rules.Stale(p, r.wanted(p, p.URL()).Reason == page.FollowOnly)
	}
	if redo && p.Redone < maxRedos {
		p.Redo = true
		p.Redone++
	}
	return changed || p.Redo || p.Outcome != outcome, nil
}

// disinherit drops the listings of pages that no longer redirect to p.
func disinherit(graph page.Graph, p *page.Page) (changed bool, err error) {
	if !p.Inherits() {
		return false, nil
	}
	kept := slices.DeleteFunc(slices.Clone(p.Listings), func(l page.Listing) bool {
		if l.Via == "" || err != nil {
			return false
		}
		var listed *page.Page
		var chain []*page.Page
		if listed, err = graph.Load(l.Via); err == nil && listed.Listed() {
			chain, _, err = graph.Chain(listed)
		}
		return !slices.ContainsFunc(chain, func(heir *page.Page) bool { return heir.Key == p.Key })
	})
	if err != nil {
		return false, err
	}
	changed, p.Listings = len(kept) != len(p.Listings), kept
	return changed, nil
}
