package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/seed"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/standin"
	"github.com/spinne/spinne/crawler/internal/visit"
)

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
	pages, err = r.settleAll(ctx, urls)
	if err != nil {
		return pages, nil, err
	}
	for _, after := range pages {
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

// An attempt is the refresh of one page. Its doubt is never stored, since that in the
// record is the crawl's.
type attempt struct {
	url    string
	result *visit.Result
	doubt  page.Doubt
	// stored is the record: as it was while the answer is set aside, and new afterwards.
	stored *page.Page
}

var errSetAside = errors.New("the answer is set aside")

// settleAll refreshes pages, and does for them what settling does for a run's doubted
// answers. It returns their records, as far as it has come without a gap.
func (r *refresher) settleAll(ctx context.Context, urls []string) (pages []*page.Page, err error) {
	all := make([]*attempt, len(urls))
	for i, url := range urls {
		all[i] = &attempt{url: url}
	}
	groups := standin.NewGroups(r.parts.policy.Rules, nil)
	for open := all; len(open) > 0 && err == nil; {
		open, err = r.round(ctx, open, groups)
	}
	for _, a := range all {
		if a.stored == nil || a.doubt.Open(PushNumber) {
			break
		}
		pages = append(pages, a.stored)
	}
	return pages, err
}

// round makes the attempts, and returns those that were set aside, with their verdicts.
func (r *refresher) round(ctx context.Context, attempts []*attempt, groups *standin.Groups) (open []*attempt, err error) {
	for _, a := range attempts {
		after, err := r.refresh(ctx, a)
		switch {
		case errors.Is(err, errSetAside):
			open = append(open, a)
		case err != nil:
			a.stored = nil
			return nil, err
		default:
			a.stored, a.result = after, nil
		}
		groups.Add(a.stored, &a.doubt)
	}
	var latest int64
	for _, a := range open {
		a.doubt = groups.Verdict(a.stored, a.doubt, false)
		if a.doubt.Ends == page.RobotsDisallowed {
			r.parts.visitor.ForgetRobots(a.url)
		}
		if a.doubt.Stage == page.AskAgain {
			a.result, latest = nil, a.doubt.At
		}
	}
	return open, r.parts.visitor.AwaitSecondAsking(ctx, time.UnixMilli(latest))
}

func (r *refresher) refresh(ctx context.Context, a *attempt) (*page.Page, error) {
	policy := r.parts.policy
	rules := *policy.Rules
	// No settling follows that could give an alias its document back.
	rules.Visits = func(url string) bool { return policy.Scope.Check(url).Reason == "" }
	verdictOnFirst := a.doubt
	return pushChange(ctx, r.parts, a.url, func(e *ledger.Edit) error {
		pg := &e.After
		pg.Relist(r.entries[pg.Key], policy.Known.Pass, r.failed)
		verdict := policy.Verdict(pg, pg.URL())
		if !scope.Fetches(verdict) {
			pg.Outcome, a.doubt = verdict, page.Doubt{}
			return nil
		}
		if a.result == nil {
			a.result = r.fetch(ctx, pg, verdict)
		}
		if a.result.Outcome.Reason.Ends() && pg.Doc.Maybe() {
			if err := r.reachable(); err != nil {
				return err
			}
		}
		answer := &a.result.FetchResult
		aclUnknown := policy.State.Incomplete && policy.Known.Carried.Any && len(r.entries[pg.Key]) == 0
		if aclUnknown && answer.Document != nil && pg.Doc.Present {
			answer = &page.FetchResult{Outcome: page.Outcome{Reason: page.ACLUnreadable, Detail: page.ErrWait.Error()}}
		}
		if verdictOnFirst.Due(PushNumber) {
			pg.Doubt = verdictOnFirst
		}
		e.After, e.Write = rules.Decide(*pg, answer, page.NewVisit(time.Now(), verdict))
		a.doubt, a.stored = pg.Doubt, e.Before
		if a.doubt.Stage == page.SetAside {
			return errSetAside
		}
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
