package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler"
	ct "github.com/spinne/spinne/crawler/crawlertest"
)

var topics = strings.Fields("leave travel parking payroll security library canteen printers badges training")

// handbook sets and crawls a start page, three hubs, and ten pages below each.
func (w *world) handbook() {
	var hubs []string
	for _, hub := range []string{"/north", "/south", "/west"} {
		var links []string
		for _, topic := range topics {
			links = append(links, hub+"/"+topic)
			w.Set(hub+"/"+topic, ct.HTML(topic+" in the "+hub[1:], "All about "+topic+" at our office in the "+hub[1:], "/"))
		}
		w.Set(hub, ct.HTML("Office "+hub[1:], "What you need in the "+hub[1:], links...))
		hubs = append(hubs, hub)
	}
	w.Set("/", ct.HTML("Handbook", "Welcome to the handbook", hubs...))
	w.wantCounts(w.run(), "34 added")
}

// breakBelow gives a hub and its pages a fault.
func (w *world) breakBelow(hub string, f ct.Fault) {
	w.Break(hub, f)
	for _, topic := range topics {
		w.Break(hub+"/"+topic, f)
	}
}

func (w *world) wantUntouched() {
	w.Helper()
	w.equal("writes", w.index.writes, 0)
	w.Heal(ct.Everything)
	w.wantCounts(w.run(), "34 unchanged")
}

func TestOneWrongAnswerDeletesNothing(t *testing.T) {
	for name, answer := range map[string]ct.Page{
		"403": {Status: http.StatusForbidden}, "404": {Status: http.StatusNotFound}, "a soft 404": ct.SoftNotFound(),
		"301": ct.Redirect("/elsewhere"), "302": ct.TemporaryRedirect("/elsewhere"), "an image": ct.File("image/gif", "GIF89a"),
		"noindex":         ct.HTML("Office north", "Text").WithHeader("X-Robots-Tag", "noindex"),
		"an error's page": ct.HTML("Hoppla", "Da ging etwas schief"),
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.page("/elsewhere")
				w.handbook()
				w.Break("/north", ct.Fault{Answer: &answer, Times: 1})
				w.wantCounts(w.run(), "34 unchanged")
				asked := w.requestsFor("/north")
				if len(asked) != 2 || asked[1].Time.Sub(asked[0].Time) < 3*time.Second {
					w.Errorf("it was asked for at %+v", asked)
				}
				w.Break("/north", ct.Fault{Answer: &answer, Times: 1})
				w.wantCounts(w.purgeTo(crawler.StatusComplete), "34 unchanged")
				w.wantUntouched()
			})
		})
	}
}

func TestAShortDeployDeletesNothing(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.later()
		w.Break(ct.Everything, ct.Fault{Answer: &ct.Page{Status: http.StatusNotFound}, After: 3, Until: time.Now().Add(2 * time.Second)})
		report, err := w.crawler().Run(w.Context())
		w.wantCounts(w.ended(crawler.StatusComplete, report, err), "34 unchanged")
	})
}

func TestPagesThatAreGoneGoInOneRunAfterOneWait(t *testing.T) {
	scenario(t, func(w *world) {
		w.with(crawler.WithPace(crawler.Pace{Delay: new(time.Duration(0))}), crawler.WithDeletion(crawler.Deletion{GuardPercent: new(100)}))
		w.handbook()
		w.Remove("/north")
		w.Remove("/south/leave")
		w.Set("/west/leave", ct.SoftNotFound())
		report := w.run()
		w.wantCounts(report, "21 unchanged, 13 deleted")
		w.equal("the time taken", report.Duration.Round(time.Second), 3*time.Second)
		w.wantReason("/west/leave", crawler.ReasonGone, `it says "404 Not Found"`)
		w.equal("the time that the next run takes", w.run().Duration, time.Duration(0))
	})
}

func TestARefreshAsksAgainToo(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.later()
		w.Break("/north", ct.Fault{Answer: &ct.Page{Status: http.StatusNotFound}, Times: 1})
		w.Remove("/west/leave")
		urls := []string{origin + "/north", origin + "/west/leave"}
		for _, topic := range topics[:4] {
			w.Break("/south/"+topic, ct.Fault{Answer: new(ct.StandIn("Gleich wieder da", "Wir bauen um"))})
			urls = append(urls, origin+"/south/"+topic)
		}
		outcomes, err := w.crawler().Refresh(w.Context(), urls...)
		var reasons []crawler.Reason
		for _, o := range outcomes {
			reasons = append(reasons, o.Reason)
		}
		w.equal("outcomes", fmt.Sprint(reasons, err), "[indexed gone http-error http-error http-error http-error] <nil>")
		w.equal("writes", w.index.writes, 1)
	})
}

func TestARunWithoutTimeToAskAgainLeavesThatToTheNext(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(1)
		w.run()
		w.with(crawler.WithLimits(crawler.Limits{Time: time.Second}))
		w.Remove("/p0")
		w.wantCounts(w.runTo(crawler.StatusPartial), "1 unchanged")
		w.wantCounts(w.run(), "1 unchanged, 1 deleted")
	})
}

func TestThrottlingIsFailing(t *testing.T) {
	for _, fault := range []ct.Fault{
		ct.Throttle(http.StatusForbidden, time.Second),
		{Answer: new(ct.Page{Status: http.StatusForbidden}.WithHeader("cf-mitigated", "challenge"))},
	} {
		scenario(t, func(w *world) {
			w.handbook()
			w.Break("/north", fault)
			w.wantCounts(w.run(), "33 unchanged, 1 failed")
			w.Break("/robots.txt", fault)
			w.runTo(crawler.StatusFailed)
			w.wantUntouched()
		})
	}
}

func TestALongRetryAfterHoldsTheHostForTheRun(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		limit := ct.Throttle(http.StatusTooManyRequests, time.Hour)
		limit.After = 5
		w.Break(ct.Everything, limit)
		report := w.runTo(crawler.StatusPartial)
		w.equal("requests", len(w.Requests()), 6)
		w.wantMention(report.Problems, "asked to wait 1h0m0s")
		w.wantUntouched()
	})
}

func TestAStandInOverwritesNothing(t *testing.T) {
	notice := ct.StandIn("Gleich wieder da", "Wir bauen um.", "/", "/status")
	echo := ct.Page{Handler: http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(rw, "<title>Gleich wieder da</title><p>%s ist um %s nicht da<a href=/status></a>", r.URL.Path, time.Now().Format("15:04:05.0"))
	})}
	for name, c := range map[string]struct {
		answer ct.Page
		quoted string
	}{
		"a challenge":      {ct.Challenge(), `"Just a moment..."`},
		"unknown words":    {notice, `"Gleich wieder da"`},
		"with noindex":     {notice.WithHead(`<meta name="robots" content="noindex">`), `"Gleich wieder da"`},
		"with the address": {echo, `"Gleich wieder da"`},
		"by redirect":      {ct.TemporaryRedirect("/notice"), `/notice ("Gleich wieder da")`},
	} {
		for _, after := range []int{1, 2, 20} { // from the start page on, the hubs, and the rest
			t.Run(fmt.Sprint(name, " after ", after), func(t *testing.T) {
				scenario(t, func(w *world) {
					w.handbook()
					w.page("/status")
					w.Break("/notice", ct.Fault{Answer: &notice})
					w.Break(ct.Everything, ct.Fault{Answer: &c.answer, After: after})
					status := crawler.StatusPartial
					if after == 1 && name == "a challenge" { // the start page has lost all links
						status = crawler.StatusFailed
					}
					w.wantMention(w.runTo(status).Problems, c.quoted)
					w.wantUntouched()
				})
			})
		}
	}
}

func TestAStandInKeepsThePagesTitles(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		for _, topic := range topics[:4] {
			w.Break("/north/"+topic, ct.Fault{Answer: new(ct.StandIn(topic+" in the north", "Accept our cookies to read on."))})
		}
		w.wantCounts(w.runTo(crawler.StatusPartial), "30 unchanged, 4 failed")
		w.wantUntouched()
	})
}

func TestANewPageIsNotIndexedAsAStandIn(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.Set("/", ct.HTML("Handbook", "Welcome to the handbook", "/first", "/north", "/south", "/west"))
		fault := ct.Fault{Answer: new(ct.StandIn("Gleich wieder da", "Wir bauen um"))}
		w.Break("/first", fault)
		w.breakBelow("/south", fault)
		w.wantCounts(w.runTo(crawler.StatusPartial), "23 unchanged, 12 failed")
		w.equal("documents", len(w.documents()), 34)
	})
}

func TestAStandInIsBelievedOnceItHasLastedOrIsConfirmed(t *testing.T) {
	for _, confirmed := range []bool{false, true} {
		scenario(t, func(w *world) {
			w.handbook()
			for _, topic := range topics {
				w.Set("/north/"+topic, ct.HTML("Closed", "This office has closed"))
			}
			w.wantCounts(w.runTo(crawler.StatusPartial), "24 unchanged, 10 failed")
			if confirmed {
				w.wantCounts(w.run(crawler.AllowMassDelete()), "10 updated, 24 unchanged")
			} else {
				w.runTo(crawler.StatusPartial)
				w.runTo(crawler.StatusPartial)
				w.wantCounts(w.run(), "10 updated, 24 unchanged")
			}
			w.wantCounts(w.run(), "34 unchanged")
		})
	}
}

func TestPagesBehindANewLoginAreHidden(t *testing.T) {
	for name, answer := range map[string]ct.Page{
		"a form": ct.SignIn(), "a refusal": ct.HTML("Intranet", "You do not have permission to view this page."),
		"a redirect": ct.TemporaryRedirect("/gate?next=1"), "a redirect to another host": ct.TemporaryRedirect("https://id.example/start?state=1"),
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.handbook()
				w.Set("/gate?next=1", ct.SignIn())
				w.breakBelow("/north", ct.Fault{Answer: &answer})
				w.wantMention(w.runTo(crawler.StatusPartial).Problems, "11 documents are kept and hidden")
				for key, doc := range w.documents() {
					w.equal(key+" is hidden", len(doc.ACL) == 0, strings.HasPrefix(key, "/north"))
					w.equal(key+" is as it was", strings.Contains(doc.Text, " the "), true)
				}
				w.Heal(ct.Everything)
				w.wantCounts(w.run(), "11 updated, 23 unchanged")
				w.equal("the ACL afterwards", len(w.document("/north").ACL), 1)
			})
		})
	}
}

func TestAWholeSiteBehindANewLoginIsHidden(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.Break(ct.Everything, ct.Fault{Answer: new(ct.SignIn())})
		w.wantCounts(w.runTo(crawler.StatusPartial), "34 failed")
		w.wantVisible("")
		w.equal("text", w.document("/").Text, "Welcome to the handbook")
	})
}

func TestARewriteAndARedesignArriveInOneRun(t *testing.T) {
	template := strings.Repeat("Home Products Services About Contact Careers Imprint ", 40)
	for name, remake := range map[string]func(title, text string) (string, string){
		"a rewrite":  func(title, _ string) (string, string) { return "New: " + title, "Nothing is left but " + title },
		"a redesign": func(_, text string) (string, string) { return "Acme", template + text + template },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.handbook()
				docs := w.documents()
				for key, doc := range docs {
					var links []string
					for other := range docs {
						links = append(links, other)
					}
					title, text := remake(doc.Title, doc.Text)
					w.Set(key, ct.HTML(title, text, links...))
				}
				w.wantCounts(w.run(), "34 updated")
				w.equal("requests", len(w.Requests()), 35)
			})
		})
	}
}

func TestOnlyAPageThatSaysSoAndLittleElseIsGone(t *testing.T) {
	scenario(t, func(w *world) {
		w.page("/", "/gone", "/article", "/any", "/own", "/real", "/wait")
		w.Set("/gone", ct.SoftNotFound())
		w.Set("/real", ct.SoftNotFound())
		w.Set("/article", ct.HTML("404 Not Found", strings.Repeat("A server sends this status when it has nothing at an address. ", 8)))
		w.Set("/own", ct.HTML("Intranet", "Hier gibt es nichts"))
		w.Set("/wait", ct.HTML("Bitte warten", "Gleich geht es weiter"))
		w.page("/any")
		w.with(crawler.WithErrorPages(crawler.ErrorPages{NotFound: []string{"Hier gibt.*"}, StandIns: []string{"Bitte warten"}, Except: []string{".*/real"}}))
		for range 5 {
			w.wantMention(w.runTo(crawler.StatusPartial).Problems, "ErrorPages.StandIns")
			w.wantIndexed("/ /any /article /real")
		}
		w.wantReason("/own", crawler.ReasonGone, "Hier gibt.*")
		w.wantReason("/gone", crawler.ReasonGone, "ErrorPages.Except")
	})
}

func TestAChallengeForRobotsKeepsTheKnownRules(t *testing.T) {
	scenario(t, func(w *world) {
		w.Set("/robots.txt", ct.File("text/plain", "User-agent: *\nDisallow: /p"))
		w.star(1)
		w.run()
		w.star(2)
		w.Break("/robots.txt", ct.Fault{Answer: new(ct.Challenge())})
		for range 3 {
			w.wantMention(w.runTo(crawler.StatusPartial).Problems, "its last rules hold")
			w.equal("requests", w.requested(), "/ /robots.txt")
		}
		w.wantCounts(w.run(), "2 added, 1 unchanged")
	})
}

func TestOneWrongRobotsFileDeletesNothing(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.Break("/robots.txt", ct.Fault{Answer: new(ct.File("text/plain", "User-agent: *\nDisallow: /north")), Times: 1})
		w.wantCounts(w.run(), "34 unchanged")
	})
}

func TestNoDamageOutlivesTheBadDay(t *testing.T) {
	for _, standIn := range []ct.Page{ct.Challenge(), ct.HTML("Gleich wieder da", "Wir bauen um")} {
		scenario(t, func(w *world) { // under a new lastmod
			w.bySitemap("/a")
			w.sitemap("/sitemap.xml", entry("/a", lastmod(1)))
			w.run()
			w.Set("/a", ct.HTML("Edited", "Edited"))
			w.sitemap("/sitemap.xml", entry("/a", lastmod(2)))
			w.Break("/a", ct.Fault{Answer: &standIn})
			for range 2 {
				w.later()
				_, _ = w.crawler().Run(w.Context())
			}
			w.Heal("/a")
			w.run()
			w.equal("text", w.document("/a").Text, "Edited")
		})
		scenario(t, func(w *world) { // with a newer Last-Modified
			real := ct.HTML("Real", "Real")
			real.NoETag, real.Modified = true, time.Now().Add(-time.Hour)
			standIn.NoETag, standIn.Modified = true, time.Now()
			w.page("/", "/a", "/new")
			w.Set("/a", real)
			w.run()
			w.Set("/a", standIn)
			w.Set("/new", standIn)
			for range 9 {
				w.later()
				_, _ = w.crawler().Run(w.Context())
			}
			w.Set("/a", real)
			w.Set("/new", real)
			w.run()
			w.equal("texts", w.document("/a").Text+w.document("/new").Text, "RealReal")
		})
	}
}

func TestAHubThatEndsEarlyKeepsItsChildren(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.Break("/north", ct.Fault{EndEarly: true})
		w.wantCounts(w.run(), "33 unchanged, 1 failed")
		w.wantReason("/north", crawler.ReasonHTTPError, "ends early")
		for range 4 {
			w.run()
		}
		w.wantReason("/north/training", crawler.ReasonUnlinked, "")
		w.Heal("/north")
		w.run()
		w.equal("documents", len(w.documents()), 34)
	})
}

func TestAFreshTokenInLinksIsNamed(t *testing.T) {
	scenario(t, func(w *world) {
		var report *crawler.Report
		for run := range 4 {
			var links []string
			for i := range 20 {
				links = append(links, fmt.Sprintf("/print?id=%d&nonce=%d", i, 100*run+i))
				w.Set(links[i], ct.HTML("Print", fmt.Sprint("page", i)))
			}
			w.page("/", links...)
			w.later()
			report, _ = w.crawler().Run(w.Context())
		}
		w.wantMention(report.Problems, "60 of 61 documents")
		w.equal("warnings", len(report.Warnings), 1)
		w.wantMention(report.Warnings, `"nonce" in every run, so the same pages are added again and again; drop it with URLRules.DropParameters`)
	})
}

func TestAnUnchangedSiteCostsOneRequestForEachURL(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.run()
		w.equal("requests", len(w.Requests()), 35)
	})
}

func TestAWordyNotFoundPageIsGoneIfAnInventedURLGetsItToo(t *testing.T) {
	scenario(t, func(w *world) {
		wordy := ct.HTML("Page not found | Acme", strings.Repeat("Acme is registered in many countries. ", 20))
		w.page("/", "/a", "/b")
		w.Set("/a", wordy)
		w.Set("/b", wordy)
		w.wantCounts(w.run(), "3 added")
		w.Set("/spinne-no-such-page-4f7a", wordy)
		w.wantCounts(w.run(crawler.Full()), "1 updated, 2 deleted")
		w.run()
		w.equal("requests", w.requested(), "/ /a /b /robots.txt /spinne-no-such-page-4f7a")
	})
}

func TestARobotsFileThatIsMissingOnceDeletesNothing(t *testing.T) {
	for _, answer := range []ct.Page{{Status: http.StatusNotFound}, ct.File("text/plain", "")} {
		scenario(t, func(w *world) {
			w.page("/")
			w.page("/listed")
			w.sitemap("/map.xml", entry("/listed"))
			w.Set("/robots.txt", ct.File("text/plain", "Sitemap: "+origin+"/map.xml"))
			w.run()
			w.Break("/robots.txt", ct.Fault{Answer: &answer, Times: 1})
			w.wantCounts(w.run(), "2 unchanged")
			w.Set("/robots.txt", answer)
			w.wantCounts(w.run(), "1 unchanged, 1 deleted")
		})
	}
}

func TestAPurgeHidesPagesBehindANewLogin(t *testing.T) {
	scenario(t, func(w *world) {
		w.handbook()
		w.breakBelow("/north", ct.Fault{Answer: new(ct.HTML("Intranet", "Access denied"))})
		w.wantMention(w.purgeTo(crawler.StatusPartial).Problems, "11 documents are kept and hidden")
	})
}
