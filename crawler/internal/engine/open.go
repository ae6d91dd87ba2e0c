package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/access"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/internal/weburl"
)

// An opening is the first phase of a crawl: it tries the start URLs, merges the
// sitemaps into the records, and queues the first tasks. No document is written
// before it ends, so no link reaches a page ahead of its ACL. A resumed run has
// another if the sitemaps carry ACLs.
type opening struct {
	*run
	walker  *sitemaps.Walker
	pass    page.Pass
	origins map[string]ledger.Origin
	carried access.Carried
	// works says that a start URL or a sitemap does.
	works bool
	// relied says that discovered sitemaps are all that the source has.
	relied bool
	// late has the origins that the opening does without.
	late map[string]bool
	// hosts are those listed by the file that is being walked.
	hosts map[string]bool

	keys    []string
	urls    map[string]string
	pending map[string][]page.Listing
}

// originRuns is for how many runs a start URL that is no longer configured is
// remembered. Complete and delta runs of a source may take turns.
const originRuns = 1000

func (r *run) open(ctx context.Context) error {
	if r.state.Phase == ledger.PhaseSitemaps {
		r.locked(func() { r.state.Report.Problems, r.state.Report.Warnings = nil, nil })
	}
	o := &opening{run: r, origins: maps.Clone(r.known.Origins), carried: r.known.Carried}
	o.pass = page.Pass{Number: r.known.Pass + 1, Delta: !r.Complete && !r.FollowsLinks, Failed: map[string]bool{}}
	if err := r.checkpoint(ctx, func(s *ledger.State) { s.Pass = o.pass.Number }); err != nil {
		return err
	}
	probes, err := o.tryStarts(ctx)
	if err != nil {
		return err
	}
	roots := o.weigh(probes)
	r.inScope = r.ScopeWith(o.origins)
	o.walker = r.walker()
	o.walker.Entry = func(url string, l page.Listing) error { return o.entry(ctx, url, l) }
	o.walker.Done = func(result sitemaps.Result) error { return o.done(ctx, result) }
	if err := o.read(ctx, roots); err != nil {
		return err
	}
	o.relied = !r.FollowsLinks && len(roots) == 0 && !o.pass.ConfiguredFailed
	if !r.NoDiscovery && (r.FollowsLinks || o.relied) {
		urls := slices.DeleteFunc(r.Homes(), o.waitsFor)
		for _, p := range probes {
			if p.failure.Reason == "" {
				urls = append(urls, p.url)
			}
		}
		roots, failed, withheld := r.discover(ctx, urls)
		o.pass.DiscoveryFailed = failed || withheld || len(o.late) > 0
		if err := o.read(ctx, roots); err != nil {
			return err
		}
	}
	if err := cmp.Or(ctx.Err(), o.save(ctx)); err != nil {
		return err
	}
	if !o.works {
		return o.giveUp(ctx, probes)
	}
	if err := o.seed(ctx, probes); err != nil {
		return err
	}
	r.locked(func() { r.state.Late, r.state.Reopened = o.late, r.state.Phase == ledger.PhasePages })
	return r.enter(ctx, ledger.PhasePages)
}

// tryStarts probes the start URLs: in the first opening only those that are not
// late, if one of them works.
func (o *opening) tryStarts(ctx context.Context) ([]*probe, error) {
	if o.state.Phase == ledger.PhaseSitemaps {
		o.late = o.findLate(ctx)
	}
	probes, err := o.probeStarts(ctx, slices.DeleteFunc(slices.Clone(o.Starts), o.waitsFor))
	if err != nil || len(o.late) == 0 || slices.ContainsFunc(probes, func(p *probe) bool { return p.failure.Reason == "" }) {
		return probes, err
	}
	o.late = nil
	return o.probeStarts(ctx, o.Starts)
}

func (o *opening) waitsFor(url string) bool { return o.late[weburl.Origin(url)] }

// weigh takes in what the start URLs gave, and returns the configured sitemaps.
func (o *opening) weigh(probes []*probe) []sitemaps.Root {
	var roots []sitemaps.Root
	for _, url := range o.Sitemaps {
		roots = append(roots, sitemaps.Root{URL: url})
	}
	starts, suspended := map[string]bool{}, map[string]bool{}
	for _, p := range probes {
		known := o.origins[p.start]
		switch {
		case p.result == nil && sitemaps.Suspect(p.start): // patterns are for pages
			roots = append(roots, sitemaps.Root{URL: p.start})
			p.failure, p.keys = page.Outcome{}, nil
			continue
		case p.failure.Reason != "":
			o.problem("%s", p.problem())
			_, tried := o.origins[p.start]
			o.pass.ConfiguredFailed = o.pass.ConfiguredFailed || known.Sitemap || !tried && sitemaps.Suspect(p.start)
			for _, key := range p.keys {
				suspended[key] = suspended[key] || p.suspended
			}
			continue
		case p.isSitemap():
			roots = append(roots, sitemaps.Root{URL: p.url, File: visit.File{URL: p.url, Body: p.result.Sitemap}})
		default:
			o.works = o.works || o.FollowsLinks
			for _, key := range p.keys {
				starts[key] = true
			}
		}
		o.origins[p.start] = ledger.Origin{Run: o.id.Number, HadLinks: p.hasLinks, Direct: len(p.keys) == 1, Sitemap: p.isSitemap(), Areas: p.twins}
	}
	// Pages that sitemaps or other hosts lead to would show the same notice.
	for _, p := range probes {
		origin := weburl.Origin(p.start)
		works := func(q *probe) bool { return q.hasLinks && !q.suspended && weburl.Origin(q.url) == origin }
		suspended[origin] = suspended[origin] || p.suspended && !slices.ContainsFunc(probes, works)
	}
	maps.DeleteFunc(suspended, func(_ string, is bool) bool { return !is })
	o.locked(func() { o.state.Starts, o.state.Suspended = starts, suspended })
	return roots
}

// discover returns the sitemaps that the robots.txt files of some URLs name, and
// whether one of those has failed, or was withheld.
func (r *run) discover(ctx context.Context, urls []string) (roots []sitemaps.Root, failed, withheld bool) {
	for _, url := range Distinct(urls, weburl.Origin) {
		robots := r.visitor.Robots(ctx, url)
		failed, withheld = failed || robots.Failure.Reason != "", withheld || robots.Withheld
		for _, named := range robots.Sitemaps {
			roots = append(roots, sitemaps.Root{URL: named, Discovered: true})
		}
	}
	return roots, failed, withheld
}

func (o *opening) read(ctx context.Context, roots []sitemaps.Root) error {
	for _, root := range roots {
		o.hosts = map[string]bool{}
		if err := o.walker.Walk(ctx, root); err != nil {
			return err
		}
		if len(o.Starts) > 0 || root.Discovered {
			continue
		}
		known := ledger.Origin{Run: o.id.Number}
		if o.pass.Failed[root.URL] || o.pass.Delta {
			for _, area := range o.origins[root.URL].Areas {
				o.hosts[area.Host] = true
			}
		}
		for _, host := range slices.Sorted(maps.Keys(o.hosts)) {
			known.Areas = append(known.Areas, scope.Area{Host: host, Folder: "/"})
		}
		o.origins[root.URL] = known
	}
	return nil
}

func (o *opening) entry(ctx context.Context, raw string, l page.Listing) error {
	url, err := o.Visits.URLs.Normal(raw)
	if err != nil {
		url = page.BadLink(raw)
	} else if sitemaps.IsFile(cmp.Or(l.Root, l.File)) {
		o.hosts[weburl.Host(url)] = true
	}
	l.Pass = o.pass.Number
	o.carried.Note(l)
	key := o.Visits.URLs.Key(url)
	if o.pending == nil {
		o.pending, o.urls = map[string][]page.Listing{}, map[string]string{}
	}
	if o.pending[key] == nil {
		o.keys, o.urls[key] = append(o.keys, key), url
	}
	if o.pending[key] = append(o.pending[key], l); len(o.keys) < 5*ledger.BatchSize && len(o.pending[key]) < ledger.BatchSize {
		return nil
	}
	return o.merge(ctx)
}

// merge adds the pending entries to their records.
func (o *opening) merge(ctx context.Context) error {
	if len(o.keys) > 0 && !o.known.Listed {
		// Before the first listing, so that no later run overlooks one.
		if err := o.checkpoint(ctx, func(s *ledger.State) { s.Listed = true }); err != nil {
			return err
		}
		o.known.Listed = true
	}
	_, err := o.ledger.ReviseKeys(ctx, o.keys, func(e *ledger.Edit) (bool, error) {
		p := &e.After
		if !p.Doc.Present {
			p.Spell(o.urls[p.Key])
		}
		for _, l := range o.pending[p.Key] {
			p.List(l)
		}
		return true, nil
	})
	o.keys, o.urls, o.pending = nil, nil, nil
	return err
}

func (o *opening) done(ctx context.Context, s sitemaps.Result) error {
	if err := o.merge(ctx); err != nil {
		return err
	}
	for _, warning := range s.Warnings {
		o.warn("the sitemap %s: %s", s.URL, warning)
	}
	if s.FoundOn == "" && !sitemaps.IsFile(s.URL) && weburl.Host(s.FinalURL) != weburl.Host(s.URL) && scope.Twins(s.URL, s.FinalURL) {
		o.hosts[weburl.Host(s.FinalURL)] = true
	}
	outcome, needed := s.Failure, !s.Root.Discovered || o.relied
	if outcome.Reason == "" {
		o.works = o.works || needed && s.Children == 0
		outcome = page.Outcome{Reason: page.FollowOnly, Detail: fmt.Sprintf("it was read as a sitemap, with %d pages and %d sitemaps", s.Pages, s.Children), Status: http.StatusOK}
	} else {
		o.pass.Failed[s.URL], o.pass.Failed[s.Root.URL] = true, true
		o.pass.ConfiguredFailed = o.pass.ConfiguredFailed || !s.Root.Discovered
		if needed || !s.Missing {
			o.problem("the sitemap %s could not be read: %s", s.URL, outcome.Detail)
		} else {
			o.warn("the sitemap %s, which robots.txt leads to, is missing: %s", s.URL, outcome.Detail)
		}
		outcome.Unreached = true // it may be an ordinary page that links lead to
	}
	url, err := o.Visits.URLs.Normal(s.URL)
	if err != nil {
		return nil // a file has no record
	}
	edits, err := o.ledger.ReviseKeys(ctx, []string{o.Visits.URLs.Key(url)}, func(e *ledger.Edit) (bool, error) {
		p := &e.After
		if outcome.Unreached && (p.Last.Hash != "" || p.Reached(o.id.Number) && o.state.Phase == ledger.PhasePages) {
			return false, nil
		}
		p.Spell(url)
		p.Forget()
		p.Run, p.Met, p.FoundOn, p.Outcome = o.id.Number, time.Now().Unix(), s.FoundOn, outcome
		return true, nil
	})
	o.announce(edits)
	return err
}

// save stores what the opening has learned about the source.
func (o *opening) save(ctx context.Context) error {
	configured := slices.Concat(o.Starts, o.Sitemaps)
	maps.DeleteFunc(o.origins, func(url string, known ledger.Origin) bool {
		return known.Run < o.id.Number-originRuns && !slices.Contains(configured, url)
	})
	unsoundDiscovery := len(o.state.Report.Problems) > 0 && (o.pass.DiscoveryFailed || len(o.pass.Failed) > 0)
	o.locked(func() { o.state.Incomplete = o.pass.ConfiguredFailed || o.carried.Any && unsoundDiscovery })
	known := o.known
	known.Origins, known.Carried = o.origins, o.carried
	o.adopt(ctx, known)
	return o.checkpoint(ctx, func(s *ledger.State) { s.Origins, s.Carried = o.origins, o.carried })
}

// giveUp ends a run in which nothing works. It changes no document, except that
// new ACL settings do not wait for the site to come back.
func (o *opening) giveUp(ctx context.Context, probes []*probe) error {
	for _, p := range probes {
		if p.failure.Reason == "" || o.state.Phase == ledger.PhasePages { // in which it has had its visit
			continue
		}
		if err := o.noteOutcome(ctx, p.start, p.failure); err != nil {
			return err
		}
	}
	if slices.Contains(o.state.Report.Full, ledger.AccessChanged) {
		if err := o.ledger.ReviseAll(ctx, func(e *ledger.Edit) (bool, error) { return false, o.reconsider(ctx, e) }, nil); err != nil {
			return err
		}
	}
	problems := o.state.Report.Problems
	if len(problems) == 0 {
		problems = []string{"the sitemap modes need a sitemap that lists pages, and there is none among the start URLs or in robots.txt"}
	}
	if o.state.Phase == ledger.PhaseSitemaps {
		o.locked(func() { o.state.Report.Problems = nil })
	}
	return unreachable(problems)
}

// reconsider gives a document that is not being visited its current ACL.
func (r *run) reconsider(ctx context.Context, e *ledger.Edit) error {
	e.Write = r.rules.RecomputeACL(&e.After)
	return ctx.Err() // which the application's function may have returned for an answer
}

// startPriority puts start URLs before every sitemap entry.
const startPriority = 100

// seed drops the listings that the sitemaps no longer have, and queues the start
// URLs, the listed pages, and what a delta run must look at again.
func (o *opening) seed(ctx context.Context, probes []*probe) error {
	var tasks []backend.Task
	for _, start := range o.Starts {
		if o.waitsFor(start) {
			tasks = append(tasks, o.task(start, "", path{}))
		}
	}
	for _, p := range probes {
		if o.FollowsLinks && (p.result != nil || p.failure.Reason != "") {
			tasks = append(tasks, o.task(p.start, "", path{}))
			tasks[len(tasks)-1].Priority = startPriority
		}
	}
	if err := o.frontier.Add(ctx, o.id, tasks); err != nil || !o.known.Listed && o.Complete {
		return err
	}
	prune := func(e *ledger.Edit) (bool, error) { return e.After.Prune(o.pass), nil }
	return o.ledger.ReviseAll(ctx, prune, func(edits []*ledger.Edit) error {
		var tasks []backend.Task
		for _, e := range edits {
			if task, ok := o.seedTask(&e.After); ok {
				tasks = append(tasks, task)
			}
		}
		if len(tasks) == 0 {
			return nil
		}
		return o.frontier.Add(ctx, o.id, tasks)
	})
}

func (o *opening) seedTask(p *page.Page) (task backend.Task, ok bool) {
	for _, l := range p.Listings {
		if l.Via == "" && (l.Pass == o.pass.Number || !o.pass.Delta) && (!ok || l.Priority > task.Priority) {
			task, ok = o.task(p.URL(), l.File, path{}), true
			task.Priority = l.Priority
		}
	}
	if ok || o.Complete {
		return task, ok
	}
	// No later list of changes names these again.
	sweep, reason := o.Sweep, p.Outcome.Reason
	sweep.Now = time.Now()
	outdated := p.Last.Epoch != o.rules.Epoch && (p.Doc.Present || p.Last.Hash != "")
	unfinished := p.Failures > 0 && (p.Doc.Present || !sweep.GivesUp(p)) || reason == page.Budget
	if outdated || unfinished || p.Doc.Dirty || p.Doc.Present && (reason.Ends() || p.Held) {
		return o.task(p.URL(), p.FoundOn, path{depth: min(p.Depth, o.MaxDepth)}), true
	}
	return task, false
}
