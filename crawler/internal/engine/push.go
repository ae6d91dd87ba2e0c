package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/seed"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/visit"
)

// PushNumber stands for the run in what a push changes, until that is stored.
const PushNumber = -1

// Refresh fetches pages now, and returns their records.
func (e *Engine) Refresh(ctx context.Context, urls ...string) ([]*page.Page, error) {
	return e.push(ctx, urls, func(ctx context.Context, p *parts, urls []string) ([]*page.Page, error) {
		r := &refresher{parts: p, visited: map[string]bool{}}
		r.reachable = sync.OnceValue(func() error { return p.prober().CheckReachable(ctx) })
		pages, targets, err := r.refreshAll(ctx, urls)
		for hop := 0; err == nil && len(targets) > 0 && hop < p.source.Visits.MaxRedirects; hop++ {
			_, targets, err = r.refreshAll(ctx, targets)
		}
		return pages, err
	})
}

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

// A refresher does one call of Refresh.
type refresher struct {
	parts *parts
	// reachable is nil if the site works, so that a page can be believed to be gone.
	reachable func() error
	visited   map[string]bool
	// entries has the pages' listings by key, and failed the sitemaps that may have more.
	entries map[string][]page.Listing
	failed  map[string]bool
}

// roots returns the sitemaps that may say something about a page, and whether a
// robots.txt that may name more has failed.
func (r *refresher) roots(ctx context.Context) (roots []sitemaps.Root, incomplete bool) {
	s, known := r.parts.source, r.parts.policy.Known
	for _, url := range slices.Concat(s.Sitemaps, s.Starts) {
		if slices.Contains(s.Sitemaps, url) || seed.MayBeSitemap(url, known.Origins) {
			roots = append(roots, sitemaps.Root{URL: url})
		}
	}
	discovers := !s.NoDiscovery && (s.FollowsLinks || len(roots) == 0)
	if mayCarryACLs := known.Carried.Any || known.Epoch == 0; !discovers || !mayCarryACLs {
		return roots, false
	}
	found := seed.Discover(ctx, r.parts.policy, s.Homes())
	return append(roots, found.Roots...), found.Failed
}

// lookUp reads the sitemaps for the entries of some pages.
func (r *refresher) lookUp(ctx context.Context, urls []string) error {
	p, known := r.parts, r.parts.policy.Known
	roots, incomplete := r.roots(ctx)
	r.entries, r.failed = map[string][]page.Listing{}, map[string]bool{}
	for _, url := range urls {
		r.entries[p.source.Key(url)] = nil
	}
	walker := p.policy.Walker()
	walker.Entry = func(raw string, l page.Listing) error {
		known.Carried.Note(l)
		url, _ := p.source.Visits.URLs.Normal(raw)
		key := p.source.Key(url)
		if entries, wanted := r.entries[key]; wanted && len(entries) < ledger.BatchSize {
			r.entries[key] = append(entries, l)
		} else if wanted {
			r.failed[l.File] = true
		}
		return nil
	}
	walker.Done = func(s sitemaps.Result) error {
		if s.Failure.Reason != "" {
			r.failed[s.URL] = true
			incomplete = incomplete || !s.Root.Discovered || !s.Missing
		}
		return nil
	}
	for _, root := range roots {
		if err := walker.Walk(ctx, root); err != nil {
			return err
		}
	}
	now, err := p.ledger.UpdateState(ctx, func(s *ledger.State) { s.Listed = s.Listed || len(roots) > 0 })
	known.LastRun, known.Pass = now.LastRun, now.Pass
	p.progress.Update(func(s *ledger.RunState) { s.Incomplete = incomplete })
	p.rebuildPolicy(ctx, known)
	return err
}

// refreshAll refreshes pages, and returns those that they lead to.
func (r *refresher) refreshAll(ctx context.Context, urls []string) (pages []*page.Page, targets []string, err error) {
	if len(urls) == 0 {
		return nil, nil, nil
	}
	if err := r.lookUp(ctx, urls); err != nil {
		return nil, nil, err
	}
	p := r.parts
	for _, url := range urls {
		r.visited[p.source.Key(url)] = true
	}
	for _, url := range urls {
		after, err := r.refresh(ctx, url)
		if err != nil {
			return pages, nil, err
		}
		pages = append(pages, after)
		target := cmp.Or(after.Last.Redirect, after.Last.Canonical)
		key := p.source.Key(target)
		if after.Last.Redirect != "" && after.Follows() {
			if err := p.ledger.PropagateListings(ctx, p.policy.Rules, map[string][]page.Listing{key: after.ListingsForTarget(false)}); err != nil {
				return pages, nil, err
			}
		}
		if target != "" && after.Outcome.Reason.Ends() && !r.visited[key] {
			r.visited[key] = true
			targets = append(targets, target)
		}
	}
	return pages, targets, nil
}

func (r *refresher) refresh(ctx context.Context, url string) (*page.Page, error) {
	policy := r.parts.policy
	rules := *policy.Rules
	// No settling follows that could give an alias its document back.
	rules.Visits = func(url string) bool { return policy.Scope.Check(url).Reason == "" }
	var result *visit.Result
	return pushChange(ctx, r.parts, url, func(e *ledger.Edit) error {
		pg := &e.After
		pg.Relist(r.entries[pg.Key], policy.Known.Pass, r.failed)
		verdict := policy.Verdict(pg, pg.URL())
		if !scope.Fetches(verdict) {
			pg.Outcome = verdict
			return nil
		}
		if result == nil {
			result = r.fetch(ctx, pg, verdict)
		}
		if result.Outcome.Reason.Ends() && pg.Doc.Maybe() {
			if err := r.reachable(); err != nil {
				return err
			}
		}
		answer := &result.FetchResult
		aclUnknown := policy.State.Incomplete && policy.Known.Carried.Any && len(r.entries[pg.Key]) == 0
		if aclUnknown && answer.Document != nil && pg.Doc.Present {
			answer = &page.FetchResult{Outcome: page.Outcome{Reason: page.ACLUnreadable, Detail: page.ErrWait.Error()}}
		}
		e.After, e.Write = rules.Decide(*pg, answer, page.NewVisit(time.Now(), verdict))
		pg.Pushed = policy.Known.LastRun
		if pg.Outcome.Reason.Ends() && pg.Doc.Maybe() {
			e.Write = pg.Remove(PushNumber)
		}
		return nil
	})
}

// fetch asks for a page without validators.
func (r *refresher) fetch(ctx context.Context, pg *page.Page, verdict page.Outcome) *visit.Result {
	policy, visitor := r.parts.policy, r.parts.visitor
	req := policy.Request(pg, pg.URL(), verdict)
	req.Known = nil
	result := visitor.FollowRedirectCycle(ctx, req, visitor.FetchWithRetries(ctx, req), policy.Fetches)
	visitor.Free(result)
	return result
}
