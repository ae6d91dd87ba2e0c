package crawler_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler"
	ct "github.com/spinne/spinne/crawler/crawlertest"
	"github.com/spinne/spinne/index"
)

// atEveryStall has a process stall before and after each of its calls in turn. While
// it sleeps the interns lose their access, and when it wakes they must not get it back.
func atEveryStall(t *testing.T, listed string, before, meanwhile func(w *world)) {
	for point := 0; point < 180; point++ {
		if testing.Short() && point%9 > 0 {
			continue
		}
		t.Run(fmt.Sprint(point), func(t *testing.T) {
			scenario(t, func(w *world) {
				w.bySitemap("/new", "/other")
				w.sitemap("/sitemap.xml", entry(listed, grant("interns")), entry("/other", grant("interns")))
				before(w)
				late := w.process()
				late.fuse.Stall(point/2, point%2 == 0, time.Hour)
				late.start(w.Context())
				time.Sleep(time.Minute)
				w.sitemap("/sitemap.xml", entry(listed, grant("board")), entry("/other", grant("board")))
				meanwhile(w)
				for range 2 {
					w.await(crawler.StatusComplete, w.process().start(w.Context()))
				}
				<-late.done
				w.wantVisible("", "interns")
			})
		})
	}
}

func TestALateInheritedListingRestoresNoACL(t *testing.T) {
	atEveryStall(t, "/old", func(w *world) {
		w.with(crawler.WithSitemapRules(crawler.SitemapRules{PassToRedirects: true}))
		w.Set("/old", ct.Redirect("/new"))
		w.await(crawler.StatusComplete, w.process().start(w.Context()))
		w.wantVisible("/new /other", "interns")
	}, func(*world) {})
}

func TestALateFirstWriteRestoresNoACL(t *testing.T) {
	atEveryStall(t, "/new", func(*world) {}, func(w *world) { w.Break("/new", ct.Status(http.StatusInternalServerError)) })
}

func TestProcessesWithIndexesOfTheirOwnMakeARunUnsound(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(4, 100)
		apart := w.process(crawler.WithIndexer(index.NewMemory())).start(w.Context())
		w.wantMention(w.await(crawler.StatusPartial, w.process().start(w.Context()), apart).Problems, "the same index")
	})
}

func TestAStopIsRememberedForAllSchedulers(t *testing.T) {
	scenario(t, func(w *world) {
		w.hosts(2, 200)
		running := w.process().start(w.Context())
		time.Sleep(time.Second)
		stopped := time.Now()
		running.cancel(crawler.ErrStop)
		w.await(crawler.StatusInterrupted, running)
		if times, err := w.process().Times(w.Context()); err != nil || !times.Stopped.Equal(stopped) {
			w.Errorf("got %v, %v; want %v", times.Stopped, err, stopped)
		}
	})
}
