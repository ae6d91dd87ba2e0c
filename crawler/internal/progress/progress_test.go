package progress

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
)

func TestACheckpointAddsThisPartToTheStoredOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		observed := 0
		p := &Progress{
			Ledger: &ledger.Ledger{Source: "s", Store: backend.NewMemory()}, Log: slog.New(slog.DiscardHandler),
			Requests: new(atomic.Int64), Observer: func(*page.Page, int64) { observed++ },
		}
		p.Requests.Add(100) // of another run
		p.Load(ledger.RunState{Report: ledger.Report{Kind: backend.KindCrawl, Number: 2, Duration: time.Minute, Counts: ledger.Counts{Added: 1, Requests: 5}}})
		p.Requests.Add(2)
		p.Announce(&page.Page{Change: page.Added, ChangedIn: 2}, &page.Page{Outcome: page.Outcome{Reason: page.Timeout}})
		for i := range 60 {
			p.Problem(ledger.SitemapFailed, "sitemap %d", i)
		}
		time.Sleep(time.Second)
		if err := p.Enter(t.Context(), ledger.PhaseSweep); err != nil {
			t.Fatal(err)
		}
		s, _, err := p.Ledger.State(t.Context())
		state := s.Runs[backend.KindCrawl]
		r := state.Report
		if err != nil || state.Phase != ledger.PhaseSweep || r.Added != 2 || r.Failed != 1 || r.Requests != 7 || r.Duration != 61*time.Second || observed != 2 {
			t.Errorf("got %+v, %d observed, %v", state, observed, err)
		}
		if len(r.Problems) != 51 || r.Problems[50] != "and more" || r.Sound() {
			t.Errorf("got the problems %q", r.Problems)
		}
	})
}
