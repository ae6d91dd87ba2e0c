package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/crawlertest"
)

const lease = 30 * time.Second

// A sharedStorage admits every process.
type sharedStorage struct {
	crawler.Storage
	lease time.Duration
}

func (s sharedStorage) Lock(context.Context, string, backend.Kind) (backend.Lock, error) {
	return backend.Lock{Lease: s.lease, Unlock: func() error { return nil }}, nil
}

// A process is a crawler that can be killed or stalled.
type process struct {
	*crawler.Crawler
	fuse   crawlertest.Fuse
	cancel context.CancelCauseFunc
	done   chan struct{}
	report *crawler.Report
	err    error
}

func (w *world) process(options ...crawler.Option) *process {
	w.Helper()
	p := &process{}
	var err error
	p.Crawler, err = crawler.New("test", append(append([]crawler.Option{
		crawler.WithTransport(w.Site), crawler.WithIndexer(p.fuse.Indexer(w.index)),
		crawler.WithStorage(sharedStorage{p.fuse.Storage(w.storage), lease}),
	}, w.options...), options...)...)
	if err != nil {
		w.Fatal(err)
	}
	return p
}

func (p *process) start(ctx context.Context, options ...crawler.RunOption) *process {
	ctx, p.cancel = context.WithCancelCause(ctx)
	p.done = make(chan struct{})
	go func() {
		defer close(p.done)
		p.report, p.err = p.Run(ctx, options...)
	}()
	return p
}

func (w *world) await(want crawler.Status, processes ...*process) (report *crawler.Report) {
	w.Helper()
	for _, p := range processes {
		<-p.done
		report = w.ended(want, p.report, p.err)
	}
	return report
}

func (w *world) startThree(options ...crawler.RunOption) []*process {
	return []*process{w.process().start(w.Context(), options...), w.process().start(w.Context(), options...), w.process().start(w.Context(), options...)}
}

// hosts sets a start page that links to sites of so many pages, which take 100 ms.
func (w *world) hosts(hosts, pages int) {
	var homes []string
	for h := range hosts {
		var links []string
		for p := 1; p < pages; p++ {
			links = append(links, fmt.Sprintf("https://h%d.example/%d", h, p))
			w.page(links[p-1], "/", fmt.Sprintf("https://h%d.example/%d", (h+1)%hosts, p))
		}
		homes = append(homes, fmt.Sprintf("https://h%d.example/", h))
		w.page(homes[h], links...)
	}
	w.page("/", homes...)
	w.Break(crawlertest.Everything, crawlertest.Fault{Delay: 100 * time.Millisecond})
	w.with(crawler.WithScope(crawler.Scope{Include: []string{".*"}}), crawler.WithPace(crawler.Pace{Workers: 4, Delay: new(50 * time.Millisecond)}))
}

// wantPace checks the gaps between the requests to each host, and that no page had two.
func (w *world) wantPace(gap time.Duration) {
	w.Helper()
	last, seen := map[string]time.Time{}, map[string]bool{}
	for _, r := range w.Requests() {
		host, path, _ := strings.Cut(strings.TrimPrefix(r.URL, "https://"), "/")
		if at, ok := last[host]; ok && r.Time.Sub(at) < gap && path != "robots.txt" {
			w.Fatalf("%s came %v after the request before", r.URL, r.Time.Sub(at))
		} else if seen[r.URL] && path != "robots.txt" {
			w.Fatalf("%s was fetched twice", r.URL)
		}
		last[host], seen[r.URL] = r.Time, true
	}
}

func TestProcessesShareOneRun(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(12, 200)
		alone := w.await(crawler.StatusComplete, w.process().start(w.Context()))
		w.later()
		processes := w.startThree(crawler.Full())
		time.Sleep(5 * time.Second)
		progress, _, err := w.process().Progress(w.Context(), crawler.KindCrawl)
		if err != nil || progress.Processes != 3 || progress.Updated == 0 || progress.Working {
			w.Errorf("progress: %+v, %v", progress, err)
		}
		report := w.await(crawler.StatusComplete, processes...)
		w.wantPace(50 * time.Millisecond)
		w.wantCounts(report, "2401 updated")
		w.equal("requests", report.Requests, len(w.Requests()))
		w.equal("index writes", w.index.writes, 2401)
		for _, p := range processes {
			w.equal("run", [2]int{int(p.report.Number), p.report.Updated}, [2]int{2, 2401})
		}
		if report.Duration > alone.Duration/2 || report.Duration < alone.Duration/3 {
			w.Errorf("on virtual time, three took %v and one %v", report.Duration, alone.Duration)
		}
	})
}

func TestHashQueuesShareOneHost(t *testing.T) {
	scenario(t, func(w *world) {
		var mu sync.Mutex
		active, most := 0, 0
		w.star(600)
		for i := range 600 {
			w.Set(fmt.Sprint("/p", i), crawlertest.Page{Handler: http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
				mu.Lock()
				active++
				most = max(most, active)
				mu.Unlock()
				time.Sleep(100 * time.Millisecond)
				mu.Lock()
				defer mu.Unlock()
				active--
				fmt.Fprint(rw, "<html>text")
			})})
		}
		w.with(crawler.WithPace(crawler.Pace{Workers: 3, PerHost: 7, Queues: 4, Delay: new(time.Duration(0))}))
		w.wantCounts(w.await(crawler.StatusComplete, w.startThree()...), "601 added")
		if most < 6 || most > 7 {
			w.Errorf("%d requests at once, with 3 workers in each process and 7 allowed", most)
		}

		w.Set("/robots.txt", crawlertest.File("text/plain", "User-agent: *\nCrawl-delay: 1"))
		w.later()
		w.await(crawler.StatusComplete, w.startThree()...)
		w.wantPace(time.Second)
	})
}

func TestOneBudgetForTheCluster(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(6, 100)
		w.with(crawler.WithLimits(crawler.Limits{Pages: 400}))
		w.wantCounts(w.await(crawler.StatusPartial, w.startThree()...), "400 added")
	})
}

func TestOtherSettingsAreRefusedWhileTheRunHasProcesses(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(2, 200)
		w.await(crawler.StatusComplete, w.process().start(w.Context()))
		first := w.process().start(w.Context())
		time.Sleep(time.Second)
		for want, p := range map[string]*process{
			"in: revision;":     w.process(crawler.WithRevision("2")).start(w.Context()),
			"deletion settings": w.process(crawler.WithDeletion(crawler.Deletion{GuardPercent: new(100)})).start(w.Context()),
			"pace for a host":   w.process(crawler.WithPace(crawler.Pace{PerHost: 9})).start(w.Context()),
			"not a full one":    w.process().start(w.Context(), crawler.Full()),
		} {
			if w.await(crawler.StatusFailed, p); !errors.Is(p.err, crawler.ErrBusy) || !strings.Contains(p.err.Error(), want) {
				w.Errorf("got %v, want ErrBusy with %q", p.err, want)
			}
		}
		if err := crawler.RemoveSource(w.Context(), "test", sharedStorage{w.storage, lease}, w.index); !errors.Is(err, crawler.ErrBusy) {
			w.Errorf("RemoveSource: %v", err)
		}
		first.cancel(nil)
		w.await(crawler.StatusInterrupted, first)
		w.wantCounts(w.await(crawler.StatusComplete, w.process(crawler.WithRevision("2")).start(w.Context())), "401 updated")
	})
}

func TestProcessesComeAndGo(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(4, 200)
		first := w.process().start(w.Context())
		time.Sleep(2 * time.Second)
		second := w.process().start(w.Context())
		time.Sleep(2 * time.Second)
		first.cancel(nil)
		w.await(crawler.StatusInterrupted, first)
		report := w.await(crawler.StatusComplete, second)
		if w.wantCounts(report, "801 added"); report.Number != 1 || report.Duration > lease {
			w.Errorf("the first process's queues were not handed on at once: %+v", report)
		}
	})
}

func TestPauseAndStopReachAllProcesses(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(6, 300)
		one, other := w.process().Start(w.Context()), w.process().Start(w.Context())
		plain := w.process().start(w.Context())
		busy := func() bool {
			time.Sleep(2 * time.Second)
			w.ClearRequests()
			time.Sleep(2 * time.Second)
			return len(w.Requests()) > 0
		}
		w.equal("busy", busy(), true)
		one.Pause()
		w.equal("busy after a pause", busy(), false)
		if w.await(crawler.StatusInterrupted, plain); !errors.Is(plain.err, crawler.ErrPause) {
			w.Errorf("got %v, want ErrPause", plain.err)
		}
		other.Resume()
		w.equal("busy after the other has resumed", busy(), true)
		progress, err := one.Progress(w.Context())
		w.equal("processes", fmt.Sprint(progress.Processes, err), "2 <nil>")

		if err := w.process().Halt(w.Context(), crawler.KindCrawl, crawler.ErrStop); err != nil {
			w.Fatal(err)
		}
		w.equal("busy after a stop", busy(), false)
		for _, b := range []*crawler.Background{one, other} {
			if _, err := b.Wait(); !errors.Is(err, crawler.ErrStop) {
				w.Errorf("got %v, want ErrStop", err)
			}
		}
		w.wantMention(w.await(crawler.StatusComplete, w.startThree()...).Full, "stopped")
	})
}

func TestAnUnreachableSiteIsTriedOnce(t *testing.T) {
	scenario(t, func(w *world) {
		w.Break("/", crawlertest.Fault{Delay: time.Second, Answer: &crawlertest.Page{Status: http.StatusNotFound}})
		processes := w.startThree()
		w.await(crawler.StatusFailed, processes...)
		for _, p := range processes {
			if !errors.Is(p.err, crawler.ErrUnreachable) {
				w.Errorf("got %v, want ErrUnreachable", p.err)
			}
		}
		w.equal("requests", w.requested(), "/ /robots.txt")
	})
}

// One process is killed or stalls at any call to the storage or the index. While
// it sleeps the site changes, and the others finish the run and do another.
func TestNoKillOrStallHarmsTheCluster(t *testing.T) {
	seeds := uint64(150)
	if testing.Short() {
		seeds = 15
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			scenario(t, func(w *world) {
				rng := rand.New(rand.NewPCG(seed, 2))
				w.hosts(3, 8)
				w.with(crawler.WithSitemaps(origin+"/map.txt"), crawler.WithDeletion(crawler.Deletion{GuardPercent: new(100)}))
				w.Set("/map.txt", crawlertest.File("text/plain", origin+"/listed\n"))
				w.page("/listed", "/unlinked")
				w.page("/unlinked")
				w.await(crawler.StatusComplete, w.process().start(w.Context()))
				w.page("/listed", "/new")
				w.page("/new")
				w.Remove("https://h0.example/1")

				victim := w.process()
				if calls, after := rng.IntN(130), rng.IntN(2) == 0; seed%3 == 0 {
					victim.fuse.Arm(calls, after)
				} else {
					victim.fuse.Stall(calls, after, time.Hour)
				}
				victim.start(w.Context(), crawler.Full())
				time.Sleep(time.Duration(rng.IntN(3000)) * time.Millisecond)
				w.await(crawler.StatusComplete, w.startThree(crawler.Full())...)
				for url := range w.documents() {
					if strings.HasPrefix(url, "https") && !strings.HasSuffix(url, "/") {
						w.Set(url, crawlertest.HTML("newer", "newer"))
					}
				}
				w.page("/listed", "/new", "/unlinked")
				time.Sleep(time.Second)
				w.await(crawler.StatusComplete, w.startThree()...)
				before := w.documents()
				<-victim.done

				w.equal("documents", len(before), 27)
				for key, doc := range before {
					if now := w.document(key); now.Title != doc.Title {
						w.Errorf("the late process has made %q of %s, which was %q", now.Title, key, doc.Title)
					}
				}
				time.Sleep(2 * lease)
				report := w.await(crawler.StatusComplete, w.process().start(w.Context()))
				if !report.Resumed {
					w.wantCounts(report, "27 unchanged")
				}
			})
		})
	}
}
