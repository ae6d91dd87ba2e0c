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
	"github.com/spinne/spinne/crawler/internal/sitemaps"
)

// Refresh fetches pages now, and returns their records.
func (c *Source) Refresh(ctx context.Context, urls ...string) ([]*page.Page, error) {
	return c.push(ctx, urls, func(ctx context.Context, p *push, urls []string) (pages []*page.Page, err error) {
		for round := 0; len(urls) > 0 && round <= c.Visits.MaxRedirects; round++ {
			var reached []*page.Page
			if reached, urls, err = p.refreshAll(ctx, urls); round == 0 {
				pages = reached
			}
			if err != nil {
				return pages, err
			}
		}
		return pages, nil
	})
}

// Remove deletes the documents of pages now, and returns their records.
func (c *Source) Remove(ctx context.Context, urls ...string) ([]*page.Page, error) {
	return c.push(ctx, urls, func(ctx context.Context, p *push, urls []string) (pages []*page.Page, err error) {
		for _, url := range urls {
			after, err := p.change(ctx, url, func(e *ledger.Edit) error {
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

// PushNumber stands for the run in what a push changes, until that is stored.
const PushNumber = -1

// A push works on single pages, outside any run.
type push struct {
	*run
	// reachable is nil if the site works, so that a page can be believed to be gone.
	reachable func() error
	visited   map[string]bool
	entries   map[string][]page.Listing
	failed    map[string]bool
}

func (c *Source) push(ctx context.Context, urls []string, act func(context.Context, *push, []string) ([]*page.Page, error)) ([]*page.Page, error) {
	normal := make([]string, len(urls))
	for i, url := range urls {
		var err error
		if normal[i], err = c.Visits.URLs.Normal(url); err != nil {
			return nil, fmt.Errorf("%q is %w", page.Shown(page.BadLink(url)), err)
		}
	}
	ctx, r, finish := c.newRun(ctx, backend.KindCrawl, c.Storage, c.Indexer)
	defer finish()
	known, _, err := r.ledger.State(ctx)
	if err != nil {
		return nil, err
	}
	r.id.Number, r.ledger.Run = PushNumber, PushNumber
	r.adopt(ctx, known)
	p := &push{run: r, visited: map[string]bool{}, reachable: sync.OnceValue(func() error { return r.checkReachable(ctx) })}
	pages, err := act(ctx, p, normal)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return pages, err
}

// change stores what fn makes of a page, and leaves what belongs to runs as it is.
func (p *push) change(ctx context.Context, url string, fn func(*ledger.Edit) error) (*page.Page, error) {
	for {
		before, err := p.ledger.LoadOne(ctx, p.Visits.URLs.Key(url), true)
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
		e.After.Run, e.After.Redo, e.After.Redone, e.After.Met = before.Run, before.Redo, before.Redone, time.Now().Unix()
		e.After.Pushes++
		if err := p.ledger.Apply(ctx, []*ledger.Edit{e}, p.failRefused); err != nil {
			return nil, err
		} else if e.Refused != nil && !e.Conflict { // no sweep follows, to give the old document its ACL
			edits, err := p.ledger.ReviseKeys(ctx, []string{before.Key}, func(e *ledger.Edit) (bool, error) { return false, p.reconsider(ctx, e) })
			if err != nil {
				return nil, err
			}
			e = edits[0]
		}
		if !e.Conflict {
			p.observe(&e.After)
			return &e.After, nil
		}
	}
}

// lookUp reads the sitemaps for the entries of some pages.
func (p *push) lookUp(ctx context.Context, urls []string) error {
	var roots []sitemaps.Root
	for _, url := range slices.Concat(p.Sitemaps, p.Starts) {
		known, tried := p.known.Origins[url]
		if slices.Contains(p.Sitemaps, url) || known.Sitemap || !tried && sitemaps.Suspect(url) {
			roots = append(roots, sitemaps.Root{URL: url})
		}
	}
	incomplete, known := false, p.known
	if !p.NoDiscovery && (known.Carried.Any || known.Epoch == 0) && (p.FollowsLinks || len(roots) == 0) {
		discovered, failed, _ := p.discover(ctx, p.Homes())
		roots, incomplete = append(roots, discovered...), failed
	}
	p.entries, p.failed = map[string][]page.Listing{}, map[string]bool{}
	for _, url := range urls {
		p.entries[p.Visits.URLs.Key(url)] = nil
	}
	walker := p.walker()
	walker.Entry = func(raw string, l page.Listing) error {
		known.Carried.Note(l)
		url, _ := p.Visits.URLs.Normal(raw)
		if entries, wanted := p.entries[p.Visits.URLs.Key(url)]; wanted && len(entries) < ledger.BatchSize {
			p.entries[p.Visits.URLs.Key(url)] = append(entries, l)
		} else if wanted {
			p.failed[l.File] = true
		}
		return nil
	}
	walker.Done = func(s sitemaps.Result) error {
		if s.Failure.Reason != "" {
			p.failed[s.URL], incomplete = true, incomplete || !s.Root.Discovered || !s.Missing
		}
		return nil
	}
	for _, root := range roots {
		if err := walker.Walk(ctx, root); err != nil {
			return err
		}
	}
	p.state.Incomplete = incomplete
	now, err := p.ledger.UpdateState(ctx, func(s *ledger.State) { s.Listed = s.Listed || len(roots) > 0 })
	known.LastRun, known.Pass = now.LastRun, now.Pass
	p.adopt(ctx, known)
	// No settling follows that could give an alias its document back.
	p.rules.Visits = func(url string) bool { return p.inScope.Check(url).Reason == "" }
	return err
}

// refreshAll refreshes pages, and returns those that they lead to.
func (p *push) refreshAll(ctx context.Context, urls []string) (pages []*page.Page, next []string, err error) {
	if err := p.lookUp(ctx, urls); err != nil {
		return nil, nil, err
	}
	for _, url := range urls {
		p.visited[p.Visits.URLs.Key(url)] = true
	}
	for _, url := range urls {
		after, err := p.refresh(ctx, url)
		if err != nil {
			return pages, nil, err
		}
		pages = append(pages, after)
		target := cmp.Or(after.Last.Redirect, after.Last.Canonical)
		key := p.Visits.URLs.Key(target)
		if after.Last.Redirect != "" && after.Follows() {
			if err := p.bequeath(ctx, map[string][]page.Listing{key: after.ListingsForTarget(false)}); err != nil {
				return pages, nil, err
			}
		}
		if target != "" && after.Outcome.Reason.Ends() && !p.visited[key] {
			p.visited[key], next = true, append(next, target)
		}
	}
	return pages, next, nil
}

func (p *push) refresh(ctx context.Context, url string) (*page.Page, error) {
	j := &job{url: url, task: backend.Task{Key: p.Visits.URLs.Key(url)}}
	return p.change(ctx, url, func(e *ledger.Edit) error {
		pg := &e.After
		pg.Relist(p.entries[pg.Key], p.known.Pass, p.failed)
		verdict, v := p.wanted(pg, pg.URL()), page.Visit{Now: time.Now()}
		if !scope.Fetches(verdict) {
			pg.Outcome = verdict
			return nil
		} else if verdict.Reason == page.FollowOnly {
			v.FollowOnly = verdict
		}
		if j.result == nil {
			j.order = p.order(pg, pg.URL(), verdict)
			j.order.Known = nil
			j.result = p.visitor.FetchWithRetries(ctx, j.order)
			p.bounce(ctx, j)
			p.visitor.Free(j.result)
		}
		if j.result.Outcome.Reason.Ends() && pg.Doc.Maybe() {
			if err := p.reachable(); err != nil {
				return err
			}
		}
		answer := &j.result.FetchResult
		if answer.Document != nil && pg.Doc.Present && p.state.Incomplete && p.known.Carried.Any && len(p.entries[pg.Key]) == 0 {
			answer = &page.FetchResult{Outcome: page.Outcome{Reason: page.ACLUnreadable, Detail: page.ErrWait.Error()}}
		}
		e.After, e.Write = p.rules.Decide(*pg, answer, v)
		if pg.Pushed = p.known.LastRun; pg.Outcome.Reason.Ends() && pg.Doc.Maybe() {
			e.Write = pg.Remove(PushNumber)
		}
		return nil
	})
}
