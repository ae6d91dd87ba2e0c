package crawlertest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/indextest"
)

// TestConvergence plays random histories against a storage and an index: edits to
// a site with sitemaps and ACLs, changed settings, outages, wrong answers, crashes at
// any call to either back end, purges, delta runs, and the loss of state or documents.
// After each it checks that one sound run leaves what a first crawl would, and on the
// way that no fault deleted a live page or widened an ACL, and that a stand-in for a
// group of known pages reaches the index only once it is believed.
//
// History n has seed n, and is its own source. Workers run concurrently, so a
// seed fixes the events but not their interleaving. With a shared storage each crash
// takes the time of a lease, so give it a short one.
func TestConvergence(t *testing.T, histories int, storage crawler.Storage, idx indextest.Index) {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	slots := make(chan struct{}, 1)
	if leaseOf(t, "history", storage) > 0 { // most of the time then goes into waiting
		slots = make(chan struct{}, 12)
	}
	for seed := range histories {
		slots <- struct{}{}
		waiting.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprint(seed), func(t *testing.T) { TestHistory(t, seed, storage, idx) })
		})
	}
}

// TestHistory plays the one history of [TestConvergence] that has the given seed.
// With back ends in memory it can run under [testing/synctest], and then never waits.
func TestHistory(t *testing.T, seed int, storage crawler.Storage, idx indextest.Index) {
	h := &history{T: t, source: fmt.Sprint("history-", seed), storage: storage, index: idx, site: NewSite(modelOrigin)}
	h.lease = leaseOf(t, h.source, storage)
	h.model = newModel(rand.New(rand.NewPCG(uint64(seed), 1)))
	defer func() {
		if t.Failed() {
			t.Logf("the model:\n%s", h.model)
		}
	}()
	h.play()
	check(t, crawler.RemoveSource(t.Context(), h.source, storage, idx))
	equal(t, "documents of the removed source", len(h.documents(idx)), 0)
}

// leaseOf returns how long a storage's leases last; 0 unless it is shared.
func leaseOf(t *testing.T, source string, storage crawler.Storage) time.Duration {
	lock, err := storage.Lock(t.Context(), source, backend.KindCrawl)
	check(t, err)
	check(t, lock.Unlock())
	return lock.Lease
}

type history struct {
	*testing.T
	*model
	source  string
	storage crawler.Storage
	index   indextest.Index
	site    *Site
	fuse    Fuse
	lease   time.Duration
	// want is what a first crawl of the healthy site gives.
	want map[string]document
	// unbelieved is set while no stand-in has lasted.
	unbelieved bool
}

// A document is what must be the same as after a first crawl.
type document struct {
	content string
	readers string // a letter for each principal who is admitted
}

func (h *history) play() {
	h.publishAndPredict()
	h.converge()
	for range 2 + h.rng.IntN(3) {
		// A fault alone must change nothing at all.
		h.Log("a fault on the unchanged site")
		h.unbelieved = true
		if h.chance(2) {
			h.trouble(true)
		} else {
			h.badDay()
		}
		h.unbelieved = false
		h.expect("after a fault")
		h.site.Heal(Everything)
		if h.chance(4) {
			h.badWeek(true)
			h.site.Heal(Everything)
			h.converge()
		}

		for range 1 + h.rng.IntN(3) {
			for range 1 + h.rng.IntN(5) {
				h.edit()
			}
			if h.chance(6) {
				h.reconfigure()
			}
			h.publishAndPredict()
			h.mishap()
			h.site.Heal(Everything)
		}
		h.converge()
	}
}

func (h *history) publishAndPredict() {
	h.publish(h.site)
	fresh := index.NewMemory()
	c, err := crawler.New(h.source, append(h.options(h.site, h.mode), crawler.WithIndexer(fresh))...)
	check(h.T, err)
	h.sound(c.Run(h.Context()))
	h.want = h.documents(fresh)
	if keys, ok := h.expected(); ok {
		equal(h.T, "a first crawl", slices.Sorted(maps.Keys(h.want)), keys)
	}
}

func (h *history) sound(report *crawler.Report, err error) *crawler.Report {
	h.Helper()
	if err != nil || report.Status != crawler.StatusComplete || report.Failed > 0 {
		h.Fatalf("a run on the healthy site: %v, %+v", err, report)
	}
	return report
}

// crawler returns a new one each time, as after a restart.
func (h *history) crawler(mode crawler.Mode) *crawler.Crawler {
	time.Sleep(50 * time.Microsecond) // versions come from the clock, which synctest would let stand still
	c, err := crawler.New(h.source, append(h.options(h.site, mode),
		crawler.WithStorage(h.fuse.Storage(h.storage)), crawler.WithIndexer(h.fuse.Indexer(watchedIndexer{h.index, h})))...)
	check(h.T, err)
	return c
}

// restart mends the fuse, and waits until a crashed process counts as dead.
func (h *history) restart() (blown bool, calls int) {
	if blown, calls = h.fuse.Reset(); blown {
		time.Sleep(h.lease + h.lease/20)
	}
	return blown, calls
}

func (h *history) converge() {
	h.Log("converging")
	report, err := h.crawler(h.mode).Run(h.Context())
	if err == nil && report.Resumed { // that run saw the site as it was
		report, err = h.crawler(h.mode).Run(h.Context())
	}
	h.sound(report, err)
	h.expect("after a sound run")
	again := h.sound(h.crawler(h.mode).Run(h.Context()))
	if again.Added+again.Updated+again.Deleted > 0 || again.Unchanged != len(h.want) || len(again.Full) > 0 {
		h.Fatalf("a run over the unchanged site, with %d documents: %+v", len(h.want), again)
	}
}

func (h *history) expect(when string) {
	h.Helper()
	got := h.documents(h.index)
	keys := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(h.want)))))
	for _, key := range slices.Compact(keys) {
		if got[key] != h.want[key] {
			outcome, _ := h.crawler(h.mode).Explain(h.Context(), key)
			h.Errorf("%s, %s:\n got %+v\nwant %+v\n%+v", when, key, got[key], h.want[key], outcome)
		}
	}
	if h.Failed() {
		h.FailNow()
	}
}

func (h *history) documents(from index.Searcher) map[string]document {
	docs := map[string]document{}
	for doc, err := range from.ScanUnrestricted(h.Context(), h.source) {
		check(h.T, err)
		d := document{content: fmt.Sprint(doc.URL, doc.Title, doc.Text, doc.Fields)}
		if doc.Modified.Year() < 2000 { // later ones are times of fetch
			d.content += doc.Modified.UTC().String()
		}
		for _, reader := range append([]acl.Principal{acl.Everyone}, modelReaders...) {
			if doc.ACL.Admits(acl.NewReader(reader)) {
				d.readers += string(reader[:1])
			}
		}
		if doc.ACL.Admits(acl.NewReader(modelReaders...)) {
			d.readers += "+"
		}
		docs[doc.Key] = d
	}
	return docs
}

// mishap lets one thing happen to the edited site.
func (h *history) mishap() {
	switch h.rng.IntN(10) {
	case 0:
		h.Log("the state is lost")
		check(h.T, h.storage.RemoveSource(h.Context(), h.source))
	case 1:
		h.Log("documents are lost")
		var lost []index.Ref
		for ref, err := range h.index.List(h.Context(), h.source) {
			if check(h.T, err); strings.HasSuffix(ref.Key, "1") || strings.HasSuffix(ref.Key, "2") {
				lost = append(lost, ref)
			}
		}
		check(h.T, h.index.Delete(h.Context(), lost))
	case 2:
		h.Log("a crash that nobody resumes before the next edit")
		h.fuse.Arm(h.rng.IntN(80), h.chance(2))
		_, _ = h.crawler(h.mode).Run(h.Context())
		h.restart()
		h.site.Break(Everything, Fault{Refuse: true})
		h.attempt(h.mode, false)
		h.site.Heal(Everything)
		if h.chance(2) {
			h.attempt(h.mode, false)
		} else {
			h.edit()
			h.publishAndPredict()
			h.attempt(h.mode, false)
		}
	case 3:
		h.trouble(true)
	case 4:
		h.badDay()
	case 5:
		h.badWeek(false)
	default:
		// A link that has moved to a failing page cannot be known, so the pages
		// that must survive are known only if single pages do not fail.
		before := h.documents(h.index)
		h.trouble(false)
		after := h.documents(h.index)
		for key := range h.want {
			if _, kept := after[key]; !kept && before[key] != (document{}) {
				outcome, _ := h.crawler(h.mode).Explain(h.Context(), key)
				h.Fatalf("the live page %s was deleted: %+v", key, outcome)
			}
		}
	}
}

// trouble breaks the site, and runs against it with crashes.
func (h *history) trouble(singlePages bool) {
	fault := pick(h.model, Fault{Refuse: true}, Status(http.StatusServiceUnavailable), Status(http.StatusInternalServerError), Fault{CutBody: true})
	switch h.rng.IntN(6) {
	case 0:
		fault = pick(h.model, fault, Status(http.StatusNotFound), Status(http.StatusForbidden))
		h.Logf("everything fails: %+v", fault)
		h.site.Break(Everything, fault)
	case 1:
		url := pick(h.model, "/robots.txt", "https://two.example/robots.txt")
		if singlePages || url == "/robots.txt" {
			h.Logf("%s fails: %+v", url, fault)
			h.site.Break(url, fault)
		}
	case 2:
		file := h.rng.IntN(3)
		whole := h.sitemap(file)
		fault = pick(h.model, fault, Status(http.StatusNotFound), Fault{Answer: new(HTML("sorry", "no sitemap"))},
			Fault{Answer: new(File("application/xml", whole[:h.rng.IntN(len(whole))]))})
		if singlePages || file < 2 { // a discovered one that is missing leaves the run sound
			h.Logf("%s fails: %+v", modelSitemaps[file], fault.Answer)
			h.site.Break(modelSitemaps[file], fault)
		}
	case 3, 4:
		for i := 0; singlePages && i < 3; i++ {
			url := h.url(h.rng.IntN(len(h.pages)))
			h.Logf("%s fails: %+v", url, fault)
			h.site.Break(url, fault)
		}
	}
	mode := h.mode
	if h.chance(5) {
		mode += "-delta"
	}
	h.attempt(mode, h.chance(6))
}

// attempt is runWithCrashes with random crashes and options.
func (h *history) attempt(mode crawler.Mode, purge bool) {
	var options []crawler.RunOption
	if h.chance(8) {
		options = append(options, crawler.Full())
	}
	h.runWithCrashes(mode, purge, pick(h.model, 0, 1, 3), options)
}

// runWithCrashes runs or purges until it is no crash that ends it.
func (h *history) runWithCrashes(mode crawler.Mode, purge bool, crashes int, options []crawler.RunOption) {
	for ; ; crashes-- {
		if crashes > 0 {
			h.fuse.Arm(h.rng.IntN(pick(h.model, 80, 200)), h.chance(2))
		}
		run := h.crawler(mode).Run
		if purge {
			run = h.crawler(mode).Purge
		}
		report, err := run(h.Context(), options...)
		blown, calls := h.restart()
		h.Logf("%s %d in mode %s, after %d calls: %s, full %q, %v, problems %q", report.Kind, report.Number, mode, calls, report.Status, report.Full, report.Reasons, report.Problems)
		if !blown {
			if err != nil && !errors.Is(err, crawler.ErrUnreachable) {
				h.Fatal(err)
			}
			return
		}
	}
}
