package schedule_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler"
	ct "github.com/spinne/spinne/crawler/crawlertest"
	"github.com/spinne/spinne/crawler/schedule"
	"github.com/spinne/spinne/crawler/sqlitestore"
	"github.com/spinne/spinne/index/sqliteindex"
)

type footprint struct{ heap, goroutines, state, index int64 }

// The history of runs is full after 200, so the comparison begins at 250. One
// scheduler and one pair of open databases last through all 500.
func TestSoakOf500Runs(t *testing.T) {
	if testing.Short() {
		t.Skip("500 runs take some seconds")
	}
	w := &world{T: t}
	var runs atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		// In each run some pages change, and one comes or goes.
		run, links := runs.Load(), []string{"/a", "/b", "/c", "/changing/1", "/changing/2"}
		text := "steady"
		if filepath.Dir(filepath.FromSlash(r.URL.Path)) == filepath.FromSlash("/changing") {
			text = fmt.Sprint("edition number", run)
		}
		fmt.Fprint(rw, ct.HTML("page", text, append(links, fmt.Sprint("/rotating/", run%7))...).Body)
	}))
	defer server.Close()
	dir := t.TempDir()
	state, err := sqlitestore.Open(t.Context(), filepath.Join(dir, "state.db"))
	w.must(err)
	defer state.Close()
	idx, err := sqliteindex.Open(t.Context(), filepath.Join(dir, "index.db"))
	w.must(err)
	defer idx.Close()

	size := func(name string) int64 {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Error(err)
			return 0
		}
		return info.Size()
	}
	marks := make(chan footprint, 2)
	betweenRuns := func(ctx context.Context, _ *crawler.Crawler, _ crawler.Kind) (context.Context, func(*crawler.Report)) {
		if run := runs.Add(1); run == 251 || run == 501 {
			time.Sleep(200 * time.Millisecond) // for the server's ends of closed connections
			runtime.GC()
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			marks <- footprint{int64(memory.HeapAlloc), int64(runtime.NumGoroutine()), size("state.db") + size("state.db-wal"), size("index.db") + size("index.db-wal")}
		}
		return ctx, func(r *crawler.Report) {
			if r.Status != crawler.StatusComplete && runs.Load() <= 500 {
				t.Errorf("%+v", r)
			}
		}
	}
	c, err := crawler.New("soak", crawler.WithStartURLs(server.URL), crawler.WithStorage(state), crawler.WithIndexer(idx),
		crawler.WithRequests(crawler.Requests{Backoff: new(time.Duration(0))}), // a rewritten page that drops a link is asked for twice
		crawler.WithPace(crawler.Pace{Delay: new(time.Duration(0)), Steady: true}), crawler.WithTrace(crawler.Trace{Run: betweenRuns}))
	w.must(err)
	w.boot()
	defer w.quit()
	w.must(w.Set(c, schedule.Plan{Incremental: "every 1ms", Full: "every 500ms", Purge: "every 300ms"}))

	half, end := <-marks, <-marks
	t.Logf("after 250 runs %+v, after 500 %+v", half, end)
	const slack = 256 << 10 // a leak of 1 KiB a run
	if end.heap > half.heap+slack || end.goroutines > half.goroutines+4 || end.state > half.state+slack || end.index > half.index+slack {
		t.Error("something grows")
	}
}
