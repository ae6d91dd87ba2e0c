// Package settle decides, once the frontier is drained, what depends on several
// pages: which answers are stand-ins, which ACLs the target of redirects inherits, which redirects are loops, and
// which pages are aliases.
package settle

import (
	"context"
	"slices"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/progress"
	"github.com/spinne/spinne/crawler/internal/source"
)

// maxRedos bounds how often one run fetches a page again to settle it.
const maxRedos = 3

// A Settler settles a crawl.
type Settler struct {
	Policy   *source.Policy
	Ledger   *ledger.Ledger
	Frontier backend.Frontier
	Progress *progress.Progress
}

// Settle reports whether it has queued pages to be fetched again.
func (s Settler) Settle(ctx context.Context) (more bool, err error) {
	settings := s.Policy.Source
	graph := page.Graph{
		Load: func(url string) (*page.Page, error) { return s.Ledger.LoadOne(ctx, settings.Key(url), false) },
		Run:  s.Policy.Run.Number, Complete: settings.Complete && len(s.Policy.State.Suspended) == 0, MaxHops: settings.Visits.MaxRedirects,
	}
	// All inheritances are added before any is taken away, so no ACL widens between.
	unsettled, doubts := false, s.newReview()
	err = s.Ledger.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
		unsettled = unsettled || slices.ContainsFunc(pages, s.needsSettling)
		for _, p := range pages {
			doubts.add(p)
		}
		return s.propagateListings(ctx, graph, pages)
	})
	switch {
	case err != nil:
		return false, err
	case doubts.open > 0: // all else may depend on these
		return true, s.decide(ctx, doubts)
	case !unsettled && !doubts.groups.Found():
		return false, nil
	}
	settle := func(e *ledger.Edit) (bool, error) {
		if s.undo(doubts, e) {
			return true, nil
		}
		return s.settlePage(ctx, graph, e)
	}
	err = s.Ledger.ReviseAll(ctx, settle, func(edits []*ledger.Edit) error {
		var tasks []backend.Task
		for _, e := range edits {
			p := &e.After
			if p.Outcome.Reason != e.Before.Outcome.Reason {
				s.Progress.Observe(p, graph.Run)
			}
			if (p.Redo || p.Outcome.Deferred) && p.Run == graph.Run {
				tasks = append(tasks, s.again(p))
			}
		}
		more = more || len(tasks) > 0
		return s.Policy.Queue(ctx, s.Frontier, tasks)
	})
	return more, err
}

// again returns the task for another visit, by the path that the frontier knows.
func (s Settler) again(p *page.Page) backend.Task {
	task := s.Policy.Task(p.URL(), p.FoundOn, source.Path{Depth: p.Depth, Hops: s.Policy.Source.Visits.MaxRedirects})
	task.Key, task.Again = p.Key, true
	return task
}

func (s Settler) needsSettling(p *page.Page) bool {
	return p.Last.Redirect != "" || p.Last.Canonical != "" || p.Redo || p.Outcome.Deferred || s.maybeStale(p)
}

// maybeStale reports whether a page may have gone stale since its visit.
func (s Settler) maybeStale(p *page.Page) bool {
	indexed := p.Outcome.Reason == page.Indexed && p.Run == s.Policy.Run.Number
	return p.Inherits() || (indexed && (p.Last.Epoch != s.Policy.Rules.Epoch || !p.Doc.Present))
}

// propagateListings gives all pages on the redirects of listed pages their listings.
func (s Settler) propagateListings(ctx context.Context, graph page.Graph, pages []*page.Page) error {
	inherited := map[string][]page.Listing{}
	for _, p := range pages {
		if !p.Listed() {
			continue
		}
		chain, _, err := graph.Chain(p)
		if err != nil {
			return err
		}
		for _, target := range chain {
			inherited[target.Key] = append(inherited[target.Key], p.ListingsForTarget(true)...)
		}
	}
	return s.Ledger.PropagateListings(ctx, s.Policy.Rules, inherited)
}

func (s Settler) settlePage(ctx context.Context, graph page.Graph, e *ledger.Edit) (changed bool, err error) {
	p := &e.After
	maybeStale := s.maybeStale(p)
	changed, err = dropStaleListings(graph, p)
	if changed {
		err = e.RecomputeACL(ctx, s.Policy.Rules)
	}
	if err != nil || !p.Reached(graph.Run) || p.Redo {
		return changed, err
	}
	outcome := p.Outcome
	redo, err := followTargets(graph, p)
	if err != nil {
		return false, err
	}
	reason := p.Outcome.Reason
	wasRead := p.Last.Hash != "" && (reason == page.Indexed || reason == page.FollowOnly || reason == page.Dropped)
	if maybeStale && wasRead {
		redo = redo || s.Policy.Rules.Stale(p, s.Policy.Verdict(p, p.URL()).Reason == page.FollowOnly)
	}
	if redo && p.Redone < maxRedos {
		p.Redo = true
		p.Redone++
	}
	return changed || p.Redo || p.Outcome != outcome, nil
}

// followTargets makes p a loop or an alias, if its redirect or canonical says so. It
// reports whether p must be fetched again first.
func followTargets(graph page.Graph, p *page.Page) (redo bool, err error) {
	switch reason := p.Outcome.Reason; {
	case reason == page.Redirect:
		_, loops, err := graph.Chain(p)
		if err != nil || !loops {
			return false, err
		}
		if p.Redone == 0 { // another hop may have set the cookie that ends the loop
			return true, nil
		}
		p.Outcome.Reason = page.RedirectLoop
		p.Outcome.Detail += ", and the redirects do not end"
	case p.Last.Canonical != "" && reason == page.CanonicalAlias:
		standing, err := graph.Standing(p)
		return standing == page.Own, err
	case p.Last.Canonical != "" && reason == page.Indexed:
		standing, err := graph.Standing(p)
		if err != nil || standing != page.Alias {
			return false, err
		}
		alias := page.AliasOf(p.Last.Canonical)
		p.Outcome.Reason, p.Outcome.Detail = alias.Reason, alias.Detail
		p.Last.Outcome.Reason, p.Last.Outcome.Detail = alias.Reason, alias.Detail
	}
	return false, nil
}

// dropStaleListings drops the listings of pages that no longer redirect to p.
func dropStaleListings(graph page.Graph, p *page.Page) (changed bool, err error) {
	if !p.Inherits() {
		return false, nil
	}
	var kept []page.Listing
	for _, l := range p.Listings {
		holds, err := stillInherited(graph, p, l)
		if err != nil {
			return false, err
		}
		if holds {
			kept = append(kept, l)
		}
	}
	changed = len(kept) != len(p.Listings)
	p.Listings = kept
	return changed, nil
}

func stillInherited(graph page.Graph, p *page.Page, l page.Listing) (bool, error) {
	if l.Via == "" {
		return true, nil
	}
	listed, err := graph.Load(l.Via)
	if err != nil || !listed.Listed() {
		return false, err
	}
	chain, _, err := graph.Chain(listed)
	return slices.ContainsFunc(chain, func(target *page.Page) bool { return target.Key == p.Key }), err
}
