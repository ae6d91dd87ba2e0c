package crawler_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler"
	ct "github.com/spinne/spinne/crawler/crawlertest"
)

const sectioned = "/ /other /section /section/a /section/b"

// sections sets a site that is too small for the guard to protect, and crawls it.
func (w *world) sections() {
	w.page("/", "/section", "/other")
	w.page("/section", "/section/a", "/section/b")
	for _, path := range []string{"/other", "/section/a", "/section/b"} {
		w.page(path)
	}
	w.run()
	w.wantIndexed(sectioned)
}

func TestOutagesChangeNothing(t *testing.T) {
	for name, outage := range map[string]struct {
		url     string
		fault   ct.Fault
		problem string
	}{
		"the server is down":     {ct.Everything, ct.Fault{Refuse: true}, "connection refused"},
		"everything answers 503": {ct.Everything, ct.Status(503), "503"},
		"everything answers 404": {ct.Everything, ct.Status(404), "404"},
		"everything answers 403": {ct.Everything, ct.Status(403), "403"},
		"a maintenance page":     {ct.Everything, ct.Fault{Answer: new(ct.HTML("Sorry", "Back soon", "/", "https://status.example/"))}, "maintenance page"},
		"robots.txt answers 500": {"/robots.txt", ct.Status(500), "robots.txt could not be read"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.sections()
				w.Break(outage.url, outage.fault)
				for range 2 {
					w.wantMention(w.runTo(crawler.StatusFailed).Problems, outage.problem)
					w.equal("writes", w.index.writes, 0)
					w.purgeTo(crawler.StatusFailed)
					w.equal("writes", w.index.writes, 0)
				}
				w.Heal(ct.Everything)
				w.wantCounts(w.run(), "5 unchanged")
			})
		})
	}
}

func TestMaintenanceOfOneOfTwoStartURLs(t *testing.T) {
	scenario(t, func(w *world) {
		w.with(crawler.WithStartURLs("https://second.example/"))
		w.page("https://second.example/", origin+"/")
		w.page("/", "/a")
		w.page("/a")
		w.run()
		w.Set("/", ct.Redirect("/sorry"))
		w.page("/sorry")
		w.wantMention(w.runTo(crawler.StatusPartial).Problems, "had links and now has none")
		w.equal("writes", w.index.writes, 0)
		w.run(crawler.AllowMassDelete())
		w.wantIndexed("/sorry https://second.example/")
		w.run()
	})
}

func TestFailingIsNotGone(t *testing.T) {
	for name, fault := range map[string]ct.Fault{
		"times out": {Hang: true}, "drops the connection in the body": {CutBody: true}, "answers 500": ct.Status(500), "answers 400": ct.Status(400),
	} {
		t.Run("the only page linking to a section "+name, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.sections()
				w.Break("/section", fault)
				w.Set("/section/a", ct.HTML("new", "new"))
				w.wantCounts(w.run(), "1 updated, 3 unchanged, 1 failed")
				w.wantIndexed(sectioned)
				w.equal("text", w.document("/section").Text, "/section")
				if o := w.explain("/section"); !o.Indexed || !o.Reason.Failing() {
					t.Errorf("explained as %+v", o)
				}
			})
		})
	}
}

func TestStartPageAnswers304(t *testing.T) {
	scenario(t, func(w *world) {
		w.sections()
		w.Set("/section/b", ct.HTML("new", "new"))
		w.wantCounts(w.run(), "1 updated, 4 unchanged")
		w.equal("status", w.requestsFor("/")[0].Status, http.StatusNotModified)
		w.wantIndexed(sectioned)
	})
}

func TestLinksMoveToANewPageThatFails(t *testing.T) {
	scenario(t, func(w *world) {
		w.sections()
		w.page("/", "/hub", "/other")
		w.page("/hub", "/section")
		w.Break("/hub", ct.Status(500))
		for range 3 {
			w.run()
			w.wantIndexed(sectioned)
		}
		w.wantCounts(w.run(), "2 unchanged, 3 deleted, 1 failed")
		w.Heal("/hub")
		w.run()
		w.wantIndexed("/ /hub /other /section /section/a /section/b")
	})
}

func TestGonePagesAreDeletedInEveryMode(t *testing.T) {
	for _, mode := range []crawler.Mode{crawler.ModeLinks, crawler.ModeLinksDelta, "purge"} {
		scenario(t, func(w *world) {
			w.star(9)
			w.run()
			w.Remove("/p0")
			w.Set("/p1", ct.Page{Status: http.StatusGone})
			w.Set("/p2", ct.Redirect("/p0"))
			w.Set("/p3", ct.Redirect("/p3"))
			w.Set("/p4", ct.HTML("t", "x").WithHeader("X-Robots-Tag", "noindex"))
			w.Set("/robots.txt", ct.File("text/plain", "User-agent: *\nDisallow: /p5"))
			w.Set("/p6", ct.Page{Status: http.StatusForbidden})
			w.Set("/p7", ct.Page{Status: http.StatusUnauthorized})
			w.Break("/p8", ct.Status(500))
			if mode == "purge" {
				w.wantCounts(w.purgeTo(crawler.StatusComplete), "1 unchanged, 8 deleted, 1 failed")
			} else {
				w.with(crawler.WithMode(mode))
				w.wantCounts(w.run(), "1 unchanged, 8 deleted, 1 failed")
			}
			w.wantIndexed("/ /p8")
			w.wantReason("/p6", crawler.ReasonAccessDenied, "403")
		})
	}
}

func TestOnlyCompleteModesDeleteUnreachedPages(t *testing.T) {
	scenario(t, func(w *world) {
		w.sections()
		links := w.options
		w.page("/", "/other")
		w.page("/changes", "/other")
		w.options = []crawler.Option{crawler.WithStartURLs(origin + "/changes"), crawler.WithMode(crawler.ModeLinksDelta)}
		w.equal("reasons for a full run", len(w.run().Full), 0)
		w.equal("requests", w.requested(), "/changes /other /robots.txt")
		w.wantCounts(w.run(crawler.Full()), "6 updated")

		w.options = links
		w.wantCounts(w.run(), "2 unchanged, 4 deleted")
		w.wantReason("/section/a", crawler.ReasonUnlinked, "no link")
		time.Sleep(31 * 24 * time.Hour)
		w.run()
		w.wantReason("/section/a", crawler.ReasonNeverSeen, "")
	})
}

func TestDeltaRunReturnsToAChangeThatFailed(t *testing.T) {
	scenario(t, func(w *world) {
		w.with(crawler.WithMode(crawler.ModeLinksDelta))
		w.star(1)
		w.Break("/p0", ct.Status(503))
		w.run()
		w.page("/")
		w.Heal("/p0")
		w.run()
		w.wantIndexed("/ /p0")
	})
}

func TestRemoveExcluded(t *testing.T) {
	for _, purge := range []bool{false, true} {
		scenario(t, func(w *world) {
			w.sections()
			w.page("/", "/other")
			w.with(crawler.WithMode(crawler.ModeLinksDelta), crawler.WithScope(crawler.Scope{Exclude: []string{".*/section/.*"}}))
			for _, want := range []string{sectioned, "/ /other /section"} {
				if purge {
					w.purgeTo(crawler.StatusComplete)
				} else {
					w.run()
				}
				w.wantIndexed(want)
				w.with(crawler.WithDeletion(crawler.Deletion{RemoveExcluded: true}))
			}
			w.wantReason("/section/a", crawler.ReasonExcluded, "")
		})
	}
}

func TestFailingPageIsGivenUp(t *testing.T) {
	scenario(t, func(w *world) {
		w.sections()
		w.Break("/other", ct.Status(500))
		for range 101 {
			w.run()
		}
		w.wantIndexed(sectioned)
		time.Sleep(30 * 24 * time.Hour)
		w.wantCounts(w.run(), "4 unchanged, 1 deleted, 1 failed")

		w.Break("/section", ct.Status(500))
		w.run()
		time.Sleep(60 * 24 * time.Hour)
		w.wantCounts(w.run(), "3 unchanged, 2 failed")
	})
}

func TestGuardThresholds(t *testing.T) {
	for _, tt := range []struct {
		pages, gone int
		want        crawler.Status
	}{{11, 10, crawler.StatusComplete}, {39, 12, crawler.StatusComplete}, {39, 13, crawler.StatusPartial}} {
		scenario(t, func(w *world) {
			w.star(tt.pages)
			w.run()
			w.star(tt.pages - tt.gone)
			w.runTo(tt.want)
		})
	}
}

func TestGuardHoldsHidesAndWaits(t *testing.T) {
	for _, purge := range []bool{false, true} {
		scenario(t, func(w *world) {
			act := w.runTo
			if purge {
				act = w.purgeTo
			}
			w.star(12)
			w.run()
			for i := range 12 {
				w.Remove(fmt.Sprint("/p", i))
			}
			w.Set("/p0", ct.Page{Status: http.StatusForbidden})
			w.Set("/p1", ct.HTML("t", "x").WithHeader("X-Robots-Tag", "noindex"))
			w.Set("/p2", ct.Page{Status: http.StatusForbidden})
			report := act(crawler.StatusPartial)
			w.wantCounts(report, "1 unchanged, 12 held")
			w.wantMention(report.Problems, "12 of 13 documents")
			w.wantVisible("/ /p10 /p11 /p3 /p4 /p5 /p6 /p7 /p8 /p9")
			w.equal("held", w.wantReason("/p3", crawler.ReasonGone, "holding back").Held, true)

			w.Remove("/p0") // it stays hidden, though it no longer says why
			w.page("/p2")
			w.wantCounts(w.runTo(crawler.StatusPartial), "1 updated, 1 unchanged, 11 held")
			w.wantVisible("/ /p10 /p11 /p2 /p3 /p4 /p5 /p6 /p7 /p8 /p9")
			w.wantCounts(act(crawler.StatusComplete, crawler.AllowMassDelete()), "2 unchanged, 11 deleted")
			w.wantIndexed("/ /p2")
		})
	}
}

func TestNewPagesDoNotReleaseHeldDeletions(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(12)
		w.run()
		var links []string
		for i := range 50 {
			links = append(links, fmt.Sprint("/new", i))
			w.page(links[i])
		}
		w.page("/", links...)
		w.wantCounts(w.runTo(crawler.StatusPartial), "50 added, 1 unchanged, 12 held")
		w.wantCounts(w.runTo(crawler.StatusPartial), "51 unchanged, 12 held")
	})
}

func TestPurgeBesideARun(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(40)
		w.run()
		w.later()
		for i := range 40 {
			if w.Set(fmt.Sprint("/p", i), ct.HTML("new", fmt.Sprint("new", i))); i%5 == 0 {
				w.Remove(fmt.Sprint("/p", i))
			}
		}
		c := w.crawler()
		var wg sync.WaitGroup
		var deleted [2]int
		wg.Go(func() {
			report, err := c.Purge(w.Context())
			deleted[0] = w.ended(crawler.StatusComplete, report, err).Deleted
		})
		report, err := c.Run(w.Context())
		deleted[1] = w.ended(crawler.StatusComplete, report, err).Deleted
		wg.Wait()
		w.equal("deleted by both", deleted[0]+deleted[1], 8)
		w.equal("updated", report.Updated, 32)
		report = w.run()
		w.wantCounts(report, "33 unchanged")
		w.equal("reasons for a full run", len(report.Full), 0)
	})
}

func TestPurgeLeavesUpdatesToTheRun(t *testing.T) {
	scenario(t, func(w *world) {
		w.sections()
		w.Set("/other", ct.HTML("new", "new"))
		w.wantCounts(w.purgeTo(crawler.StatusComplete), "5 unchanged")
		w.wantCounts(w.run(), "1 updated, 4 unchanged")
	})
}
