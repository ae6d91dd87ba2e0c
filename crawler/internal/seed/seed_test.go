package seed

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/source/sourcetest"
	"github.com/spinne/spinne/crawler/internal/visit"
)

const origin = sourcetest.Origin

func TestClassifyStart(t *testing.T) {
	links := source.Settings{Complete: true, FollowsLinks: true}
	for _, c := range []struct {
		name     string
		was      ledger.Origin
		url      string
		hasLinks bool
		settings source.Settings
		want     startChange
	}{
		{"never tried", ledger.Origin{}, origin + "/", false, links, startWorks},
		{"as it was", ledger.Origin{HadLinks: true, Direct: true}, origin + "/", true, links, startWorks},
		{"without its links", ledger.Origin{HadLinks: true}, origin + "/", false, links, startLostLinks},
		{"an empty list of changes", ledger.Origin{HadLinks: true}, origin + "/", false, source.Settings{FollowsLinks: true}, startWorks},
		{"no longer a sitemap", ledger.Origin{Sitemap: true}, origin + "/", true, links, startIsNoSitemap},
		{"redirects", ledger.Origin{Direct: true}, origin + "/home", true, links, startWorks},
		{"redirects behind a login", ledger.Origin{Direct: true}, origin + "/gate", true, source.Settings{Protected: true}, startRedirects},
		{"redirects to its twin behind a login", ledger.Origin{Direct: true}, "https://www.example.com/", true, source.Settings{Protected: true}, startWorks},
	} {
		if got := classifyStart(&Probe{Start: origin + "/", URL: c.url, hasLinks: c.hasLinks}, c.was, &c.settings); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestAMaintenancePageSuspendsItsOriginUnlessAnotherStartWorksThere(t *testing.T) {
	probe := func(url string, suspended bool) *Probe {
		p := &Probe{Start: url, URL: url, Result: &visit.Result{}, keys: []string{url}, hasLinks: !suspended, suspended: suspended}
		if suspended {
			p.Failure.Reason = page.HTTPError
		}
		return p
	}
	r := applyProbes([]*Probe{probe(origin+"/a", true), probe(origin+"/b", false), probe("https://two.example/", true)}, sourcetest.Policy(t, nil))
	want := []string{origin + "/a", "https://two.example", "https://two.example/"}
	if got := slices.Sorted(maps.Keys(r.suspended)); !slices.Equal(got, want) || len(r.problems) != 2 || !r.pageWorks || len(r.origins) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestSeedTask(t *testing.T) {
	complete := sourcetest.Policy(t, nil)
	delta := sourcetest.Policy(t, func(s *source.Settings, _ *ledger.RunState) { s.Complete, s.Sweep.FailingRuns = false, 10 })
	for _, c := range []struct {
		name            string
		change          func(*page.Page)
		complete, delta bool
	}{
		{"up to date", func(*page.Page) {}, false, false},
		{"listed", func(p *page.Page) { p.Listings = []page.Listing{{Pass: 2}} }, true, true},
		{"listed in an earlier pass", func(p *page.Page) { p.Listings = []page.Listing{{Pass: 1}} }, true, false},
		{"the target of a listed redirect", func(p *page.Page) { p.Listings = []page.Listing{{Via: "x"}} }, false, false},
		{"read under other settings", func(p *page.Page) { p.Last.Epoch = 1 }, false, true},
		{"failing", func(p *page.Page) { p.Failures = 1 }, false, true},
		{"given up", func(p *page.Page) { p.Failures, p.Doc.Present = 11, false }, false, false},
		{"held", func(p *page.Page) { p.Held = true }, false, true},
		{"over budget", func(p *page.Page) { p.Outcome.Reason = page.Budget }, false, true},
		{"dirty", func(p *page.Page) { p.Doc.Dirty = true }, false, true},
	} {
		p := &page.Page{Key: origin + "/a", Doc: page.Doc{Present: true}, Last: page.LastContent{Epoch: sourcetest.Run}}
		c.change(p)
		_, inComplete := seedTask(p, complete, page.Pass{Number: 2}, time.Now())
		_, inDelta := seedTask(p, delta, page.Pass{Number: 2, Delta: true}, time.Now())
		if inComplete != c.complete || inDelta != c.delta {
			t.Errorf("%s: queued in a complete run: %v, in a delta run: %v", c.name, inComplete, inDelta)
		}
	}
}
