package seed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/progress"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/internal/weburl"
)

// A pass reads all sitemaps once, and merges their entries into the records.
type pass struct {
	page.Pass
	policy   *source.Policy
	ledger   *ledger.Ledger
	progress *progress.Progress
	// known is the source's state, with what the sitemaps add to it.
	known ledger.State

	// works says that a sitemap does, and relied that discovered ones are all that
	// the source has.
	works, relied bool
	// hosts are those listed by the root that is being walked.
	hosts map[string]bool
	// pending has the entries that are yet to be merged, by keys in their order.
	keys    []string
	pending map[string]*entries
}

// entries are those for one page.
type entries struct {
	url      string
	listings []page.Listing
}

func newPass(policy *source.Policy, l *ledger.Ledger, progress *progress.Progress) *pass {
	s := policy.Source
	return &pass{
		Pass:   page.Pass{Number: policy.Known.Pass, Delta: !s.Complete && !s.FollowsLinks, Failed: map[string]bool{}},
		policy: policy, ledger: l, progress: progress, known: policy.Known, pending: map[string]*entries{},
	}
}

// readAll reads the configured sitemaps, and then those that robots.txt names.
func (p *pass) readAll(ctx context.Context, configured []sitemaps.Root, probes []*Probe, deferred originSet) error {
	s, walker := p.policy.Source, p.policy.Walker()
	walker.Entry = func(url string, l page.Listing) error { return p.add(ctx, url, l) }
	walker.Done = func(result sitemaps.Result) error { return p.finish(ctx, result) }
	if err := p.read(ctx, walker, configured); err != nil {
		return err
	}
	p.relied = !s.FollowsLinks && len(configured) == 0 && !p.ConfiguredFailed
	if discovers := s.FollowsLinks || p.relied; s.NoDiscovery || !discovers {
		return nil
	}
	urls := slices.DeleteFunc(s.Homes(), deferred.has)
	for _, probe := range probes {
		if probe.Works() {
			urls = append(urls, probe.URL)
		}
	}
	found := Discover(ctx, p.policy, urls)
	p.DiscoveryFailed = found.Failed || found.Withheld || len(deferred) > 0
	return p.read(ctx, walker, found.Roots)
}

// A Discovery is the sitemaps that some robots.txt files name.
type Discovery struct {
	Roots []sitemaps.Root
	// Failed and Withheld say that one of the files has, or was.
	Failed, Withheld bool
}

// Discover reads the robots.txt files that govern some URLs.
func Discover(ctx context.Context, policy *source.Policy, urls []string) (d Discovery) {
	for _, url := range source.Distinct(urls, weburl.Origin) {
		robots := policy.Visitor.Robots(ctx, url)
		d.Failed = d.Failed || robots.Failure.Reason != ""
		d.Withheld = d.Withheld || robots.Withheld
		for _, named := range robots.Sitemaps {
			d.Roots = append(d.Roots, sitemaps.Root{URL: named, Discovered: true})
		}
	}
	return d
}

func (p *pass) read(ctx context.Context, walker *sitemaps.Walker, roots []sitemaps.Root) error {
	for _, root := range roots {
		p.hosts = map[string]bool{}
		if err := walker.Walk(ctx, root); err != nil {
			return err
		}
		if len(p.policy.Source.Starts) == 0 && !root.Discovered {
			p.known.Origins[root.URL] = p.originOf(root)
		}
	}
	return nil
}

// originOf returns what the root that was just walked adds to the scope.
func (p *pass) originOf(root sitemaps.Root) ledger.Origin {
	if p.Failed[root.URL] || p.Delta {
		for _, area := range p.known.Origins[root.URL].Areas {
			p.hosts[area.Host] = true
		}
	}
	origin := ledger.Origin{Run: p.policy.Run.Number}
	for _, host := range slices.Sorted(maps.Keys(p.hosts)) {
		origin.Areas = append(origin.Areas, scope.Area{Host: host, Folder: "/"})
	}
	return origin
}

// add takes in one entry.
func (p *pass) add(ctx context.Context, raw string, l page.Listing) error {
	url, err := p.policy.Source.Visits.URLs.Normal(raw)
	if err != nil {
		url = page.BadLink(raw)
	} else if sitemaps.IsFile(cmp.Or(l.Root, l.File)) {
		p.hosts[weburl.Host(url)] = true
	}
	l.Pass = p.Number
	p.known.Carried.Note(l)
	key := p.policy.Source.Key(url)
	if p.pending[key] == nil {
		p.keys = append(p.keys, key)
		p.pending[key] = &entries{url: url}
	}
	e := p.pending[key]
	e.listings = append(e.listings, l)
	if len(p.keys) < 5*ledger.BatchSize && len(e.listings) < ledger.BatchSize {
		return nil
	}
	return p.merge(ctx)
}

// merge adds the pending entries to their records.
func (p *pass) merge(ctx context.Context) error {
	if len(p.keys) > 0 && !p.known.Listed {
		// Before the first listing, so that no later run overlooks one.
		if err := p.progress.Checkpoint(ctx, func(s *ledger.State) { s.Listed = true }); err != nil {
			return err
		}
		p.known.Listed = true
	}
	_, err := p.ledger.ReviseKeys(ctx, p.keys, func(e *ledger.Edit) (bool, error) {
		pg, pending := &e.After, p.pending[e.After.Key]
		if !pg.Doc.Present {
			pg.Spell(pending.url)
		}
		for _, l := range pending.listings {
			pg.List(l)
		}
		return true, nil
	})
	p.keys = nil
	clear(p.pending)
	return err
}

// finish takes in the end of one sitemap.
func (p *pass) finish(ctx context.Context, s sitemaps.Result) error {
	if err := p.merge(ctx); err != nil {
		return err
	}
	for _, warning := range s.Warnings {
		p.progress.Warn("the sitemap %s: %s", s.URL, warning)
	}
	webRoot := s.FoundOn == "" && !sitemaps.IsFile(s.URL)
	if webRoot && weburl.Host(s.FinalURL) != weburl.Host(s.URL) && scope.Twins(s.URL, s.FinalURL) {
		p.hosts[weburl.Host(s.FinalURL)] = true
	}
	needed := !s.Root.Discovered || p.relied
	if s.Failure.Reason == "" {
		p.works = p.works || (needed && s.Children == 0)
		detail := fmt.Sprintf("it was read as a sitemap, with %d pages and %d sitemaps", s.Pages, s.Children)
		return p.record(ctx, s, page.Outcome{Reason: page.FollowOnly, Detail: detail, Status: http.StatusOK})
	}
	p.Failed[s.URL], p.Failed[s.Root.URL] = true, true
	p.ConfiguredFailed = p.ConfiguredFailed || !s.Root.Discovered
	if needed || !s.Missing {
		p.progress.Problem(ledger.SitemapFailed, "the sitemap %s could not be read: %s", s.URL, s.Failure.Detail)
	} else {
		p.progress.Warn("the sitemap %s, which robots.txt leads to, is missing: %s", s.URL, s.Failure.Detail)
	}
	s.Failure.Unreached = true // it may be an ordinary page that links lead to
	return p.record(ctx, s, s.Failure)
}

// record gives a sitemap its outcome, unless it has failed and is known as a page.
func (p *pass) record(ctx context.Context, s sitemaps.Result, outcome page.Outcome) error {
	url, err := p.policy.Source.Visits.URLs.Normal(s.URL)
	if err != nil {
		return nil // a file has no record
	}
	run := p.policy.Run.Number
	edits, err := p.ledger.ReviseKeys(ctx, []string{p.policy.Source.Key(url)}, func(e *ledger.Edit) (bool, error) {
		pg := &e.After
		visited := pg.Reached(run) && p.policy.State.Phase == ledger.PhasePages
		if outcome.Unreached && (pg.Last.Hash != "" || visited) {
			return false, nil
		}
		pg.Spell(url)
		pg.Forget()
		pg.Run, pg.Met, pg.FoundOn, pg.Outcome = run, time.Now().Unix(), s.FoundOn, outcome
		return true, nil
	})
	if err != nil {
		return err
	}
	p.progress.Announce(&edits[0].After)
	return nil
}
