package crawlertest

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/index"
)

// The crawler knows no stand-in by unknownTitle, and no real page has standInText.
const (
	unknownTitle = "Gleich wieder da"
	standInText  = "stand-in"
	noticePath   = "/notice"
)

// badDay has the site answer wrongly with a straight face, and runs against it. With
// at most two crashes nothing lasts long enough to be believed.
func (h *history) badDay() {
	var options []crawler.RunOption
	switch h.rng.IntN(5) {
	case 0:
		fault := pick(h.model, Status(http.StatusNotFound), Status(http.StatusForbidden), Fault{Answer: new(SoftNotFound())},
			Fault{Answer: new(TemporaryRedirect("/nowhere"))})
		if h.unbelieved && h.chance(4) { // for a new page, one noindex is all that there is to know
			fault = Fault{Answer: new(HTML("page", "text").WithHeader("X-Robots-Tag", "noindex"))}
		}
		fault.Times = 1
		h.breakSome(h.documentURLs(), 1+h.rng.IntN(5), fault)
	case 1:
		challenged := Fault{Answer: new(Page{Status: http.StatusForbidden}.WithHeader("Cf-Mitigated", "challenge"))}
		h.breakSome(h.pageURLs(), 3, pick(h.model, Throttle(http.StatusForbidden, 0), Throttle(http.StatusTooManyRequests, time.Hour), challenged, Fault{EndEarly: true}))
	case 2:
		fault := Fault{Answer: new(StandIn("Just a moment...", standInText)), After: h.rng.IntN(12)}
		url := pick(h.model, Everything, Everything, "/robots.txt")
		h.Logf("%s is challenged after %d requests", url, fault.After)
		h.site.Break(url, fault)
	default:
		if known := h.documentURLs(); len(known) >= 4 && h.unbelieved {
			h.breakSome(known, 4+h.rng.IntN(len(known)-3), h.unknownStandIn())
			options = append(options, crawler.Full()) // so that no lastmod keeps some of them from being seen
		}
	}
	h.runWithCrashes(h.mode, h.chance(6), h.rng.IntN(3), options)
}

// unknownStandIn returns one that only its likeness to others gives away.
func (h *history) unknownStandIn() Fault {
	page := StandIn(unknownTitle, standInText, pick(h.model, nil, []string{h.url(0), anchor})...)
	page.NoETag, page.Modified = h.chance(2), h.clock.Add(time.Hour)
	switch h.rng.IntN(4) {
	case 0:
		page = page.WithHead(`<meta name="robots" content="noindex">`)
	case 1:
		h.site.Break(noticePath, Fault{Answer: new(page)})
		page = TemporaryRedirect(modelOrigin + noticePath)
	}
	return Fault{Answer: &page}
}

// badWeek has a few pages answer wrongly, for so long that it may be believed. One
// healthy run must mend that too.
func (h *history) badWeek(allKnown bool) {
	runs, pages := pick(h.model, 1, 2, 5), pick(h.model, 1, 3, len(h.pages))
	fault := pick(h.model, Fault{Answer: new(Challenge())}, Fault{Answer: new(SignIn())}, Fault{EndEarly: true})
	if allKnown && h.chance(2) { // nothing tells it from a page that is new, or that has been so for long
		runs, fault = min(runs, 2), h.unknownStandIn()
	}
	h.breakSome(h.pageURLs(), pages, fault)
	for range runs {
		h.runWithCrashes(h.mode, false, 0, nil)
	}
}

func (h *history) documentURLs() []string { return slices.Sorted(maps.Keys(h.want)) }

func (h *history) pageURLs() (urls []string) {
	for i := range h.pages {
		urls = append(urls, h.url(i))
	}
	return urls
}

// breakSome gives up to n of the URLs a fault.
func (h *history) breakSome(urls []string, n int, fault Fault) {
	h.rng.Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	for _, url := range urls[:min(n, len(urls))] {
		h.Logf("%s fails: %+v %+v", url, fault, fault.Answer)
		h.site.Break(url, fault)
	}
}

// A watchedIndexer fails the test if a stand-in is written while none may be believed.
type watchedIndexer struct {
	index.Indexer
	history *history
}

func (w watchedIndexer) Upsert(ctx context.Context, docs []*index.Document) error {
	for _, doc := range docs {
		if w.history.unbelieved && strings.Contains(doc.Text, standInText) {
			w.history.Errorf("a stand-in has reached the index as %s", doc.Key)
		}
	}
	return w.Indexer.Upsert(ctx, docs)
}
