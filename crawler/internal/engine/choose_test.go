package engine

import (
	"slices"
	"testing"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
)

// unfinished returns the state of a source whose run 5 was interrupted.
func unfinished() (*ledger.State, ledger.RunState) {
	run := ledger.RunState{Phase: ledger.PhasePages, Plan: "plan", Report: ledger.Report{Kind: backend.KindCrawl, Number: 5}}
	return &ledger.State{LastRun: 5, Epoch: 1, Settings: ledger.Fingerprint{Scope: "s"}, Runs: map[backend.Kind]ledger.RunState{}}, run
}

func TestChooseRun(t *testing.T) {
	type full = []ledger.FullReason
	for _, c := range []struct {
		name   string
		change func(*ledger.State, *ledger.RunState, *wish)
		number int64
		full   full
	}{
		{"interrupted", func(*ledger.State, *ledger.RunState, *wish) {}, 5, nil},
		{"under another plan", func(_ *ledger.State, _ *ledger.RunState, w *wish) { w.plan = "other" }, 6, nil},
		{"a dry run", func(_ *ledger.State, _ *ledger.RunState, w *wish) { w.report.DryRun = true }, 6, nil},
		{"while opening", func(_ *ledger.State, r *ledger.RunState, _ *wish) { r.Phase = ledger.PhaseSitemaps }, 5, nil},
		{"while opening, in a cluster", func(_ *ledger.State, r *ledger.RunState, w *wish) { r.Phase, w.exclusive = ledger.PhaseSitemaps, false }, 6, nil},
		{"a full run is asked for", func(_ *ledger.State, _ *ledger.RunState, w *wish) { w.full = true }, 6, full{ledger.AskedFor}},
		{"a full run is asked for again", func(_ *ledger.State, r *ledger.RunState, w *wish) {
			w.full, r.Report.Full = true, full{ledger.AskedFor}
		}, 5, full{ledger.AskedFor}},
		{"the scope changed", func(_ *ledger.State, _ *ledger.RunState, w *wish) { w.settings.Scope = "t" }, 6, full{ledger.ScopeChanged}},
		{"the index differs", func(_ *ledger.State, _ *ledger.RunState, w *wish) { w.indexAgrees = false }, 6, full{ledger.IndexAndStateDiffer}},
		{"the index differs, as is known", func(s *ledger.State, _ *ledger.RunState, w *wish) { w.indexAgrees, s.Reconcile = false, true }, 5, nil},
		{"a full run is owed", func(s *ledger.State, _ *ledger.RunState, w *wish) {
			s.FullBecause, w.plan = full{ledger.LastRunStopped}, "other"
		}, 6, full{ledger.LastRunStopped}},
	} {
		s, run := unfinished()
		want := wish{report: ledger.Report{Kind: backend.KindCrawl}, plan: "plan", settings: s.Settings, indexAgrees: true, exclusive: true}
		c.change(s, &run, &want)
		s.Runs[backend.KindCrawl] = run
		got := chooseCrawl(s, want).Report
		begun := c.number == 6
		if got.Number != c.number || got.Resumed == begun || !slices.Equal(got.Full, c.full) || !slices.Equal(s.Runs[backend.KindCrawl].Report.Full, c.full) {
			t.Errorf("%s: got %+v", c.name, got)
		}
		if (len(s.Ended) == 1) != begun || (s.Epoch == 2) != (begun && c.full != nil) {
			t.Errorf("%s: got the epoch %d, and %v ended", c.name, s.Epoch, s.Ended)
		}
	}
}
