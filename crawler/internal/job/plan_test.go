package job

import (
	"testing"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/source/sourcetest"
	"github.com/spinne/spinne/crawler/internal/visit"
)

const origin, run = sourcetest.Origin, sourcetest.Run

// indexed returns the record of a page that the last run has indexed.
func indexed() *page.Page {
	o := page.Outcome{Reason: page.Indexed, Status: 200}
	return &page.Page{
		Key: origin + "/a", Run: run - 1, Outcome: o, Doc: page.Doc{Present: true},
		Last: page.LastContent{Outcome: o, Epoch: run, Hash: "old", ETag: "tag"},
	}
}

func robotsSay(reason page.Reason, known bool) func(string) (page.Outcome, bool) {
	return func(string) (page.Outcome, bool) { return page.Outcome{Reason: reason}, known }
}

func TestPlanVisit(t *testing.T) {
	policy := sourcetest.Policy(t, func(s *source.Settings, state *ledger.RunState) {
		s.Scope = s.Scope.With(s.AreaOf("https://slow.example/"))
		state.Deferred = map[string]bool{"https://slow.example": true}
		state.Suspended = map[string]bool{origin + "/notice": true}
	})
	unchanged := &visit.Result{FetchResult: page.FetchResult{Unchanged: true}}
	dated := func(c *Claimed, _ *facts) {
		c.Page.Listings = []page.Listing{{LastMod: time.Unix(1, 0)}}
		c.Page.Last.Listed = page.Summarize(c.Page.Listings, false).Hash
	}
	for _, c := range []struct {
		name         string
		change       func(*Claimed, *facts)
		crawl, purge Step
		reason       page.Reason
	}{
		{"a known page", func(*Claimed, *facts) {}, Fetch, Fetch, ""},
		{"visited in this run", func(c *Claimed, _ *facts) { c.Page.Run = run }, Replay, Fetch, ""},
		{"visited, and to be redone", func(c *Claimed, _ *facts) { c.Page.Run, c.Page.Redo = run, true }, Fetch, Fetch, ""},
		{"visited, and a later write was interrupted", func(c *Claimed, _ *facts) { c.Page.Run, c.Page.Doc.Dirty = run, true }, Fetch, Fetch, ""},
		{"robots.txt is unread", func(_ *Claimed, f *facts) { f.robots = robotsSay("", false) }, ReadRobots, ReadRobots, ""},
		{"robots.txt forbids it", func(_ *Claimed, f *facts) { f.robots = robotsSay(page.RobotsDisallowed, true) }, Record, Record, page.RobotsDisallowed},
		{"out of scope", func(c *Claimed, _ *facts) { c.URL = "https://elsewhere.example/" }, Record, Record, page.OutOfScope},
		{"follow-only", func(c *Claimed, _ *facts) { c.URL = origin + "/list" }, Fetch, Record, page.FollowOnly},
		{"at the greatest depth", func(c *Claimed, _ *facts) { c.Task.Depth = 3 }, Fetch, Fetch, ""},
		{"too deep", func(c *Claimed, _ *facts) { c.Task.Depth = 4 }, Record, Record, page.TooDeep},
		{"nofollow", func(c *Claimed, _ *facts) { c.Task.Depth = source.Unfollowed }, Record, Record, page.NoFollow},
		{"too many hops", func(c *Claimed, _ *facts) { c.Task.Hops = 6 }, Record, Record, page.RedirectLoop},
		{"deferred", func(c *Claimed, _ *facts) { c.URL = "https://slow.example/" }, Record, Record, page.Timeout},
		{"suspended", func(c *Claimed, _ *facts) { c.Task.Key = origin + "/notice" }, Record, Record, page.HTTPError},
		{"probed", func(_ *Claimed, f *facts) { f.cached = unchanged }, UseCached, UseCached, ""},
		{"probed with a 304, and stale since", func(c *Claimed, f *facts) { f.cached, c.Page.Last.Epoch = unchanged, 1 }, Fetch, Fetch, ""},
		{"its lastmod is the same", dated, Skip, Fetch, ""},
	} {
		p := indexed()
		claimed, f := Claim(backend.Task{Key: p.Key}, backend.Lease{}, p), facts{now: time.Now(), robots: robotsSay("", true)}
		c.change(&claimed, &f)
		crawl, purge := NewCrawl(policy, nil).plan(claimed, f), NewPurge(policy).plan(claimed, f)
		if crawl.Step != c.crawl || purge.Step != c.purge {
			t.Errorf("%s: got the steps %d and %d, want %d and %d", c.name, crawl.Step, purge.Step, c.crawl, c.purge)
		} else if purge.Step == Record && purge.Result.Outcome.Reason != c.reason {
			t.Errorf("%s: got %+v, want %s", c.name, purge.Result.Outcome, c.reason)
		}
	}
}

func TestOnConflict(t *testing.T) {
	policy := sourcetest.Policy(t, nil)
	for _, c := range []struct {
		name      string
		unchanged bool
		change    func(now *page.Page)
		want      resolution
	}{
		{"new content, and a new listing", false, func(p *page.Page) { p.Listings = []page.Listing{{}} }, decideAgain},
		{"new content, and a push", false, func(p *page.Page) { p.Pushes++ }, fetchAgain},
		{"a 304, and a harmless change", true, func(p *page.Page) { p.Held = true }, decideAgain},
		{"a 304 for other content", true, func(p *page.Page) { p.Last.Hash = "new" }, fetchAgain},
		{"a 304, and the document is deleted", true, func(p *page.Page) { p.Doc.Present = false }, fetchAgain},
	} {
		before, now := indexed(), indexed()
		c.change(now)
		f := &Finished{Planned: Planned{Claimed: Claimed{Page: before, URL: before.Key}, Step: Fetch, Result: &visit.Result{}}}
		f.Result.Unchanged = c.unchanged
		if got := NewCrawl(policy, nil).onConflict(f, now); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
		if got := NewPurge(policy).onConflict(f, now); got != dropEdit {
			t.Errorf("%s: a purge does not give way: %d", c.name, got)
		}
	}
}
