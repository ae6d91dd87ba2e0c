package engine

import (
	"slices"

	"github.com/spinne/spinne/crawler/internal/ledger"
)

// A wish is the run that a process would begin.
type wish struct {
	// report is blank, and has no number yet.
	report   ledger.Report
	plan     string
	settings ledger.Fingerprint
	full     bool
	// exclusive says that the process is not one of a cluster.
	indexAgrees, exclusive bool
}

// chooseRun resumes the unfinished run if it may, and otherwise begins one. It enters
// that in s.
func chooseRun(s *ledger.State, want wish) ledger.RunState {
	kind := want.report.Kind
	state, unfinished := s.Runs[kind]
	// In a cluster, the process that read the sitemaps may only be stalled.
	abandoned := want.exclusive || state.Phase != ledger.PhaseSitemaps
	if unfinished && abandoned && state.Plan == want.plan && !want.report.DryRun {
		state.Report.Resumed, state.Paused = true, false
	} else {
		s.End(kind)
		s.LastRun++
		state = ledger.RunState{Phase: ledger.PhaseSitemaps, Plan: want.plan, Report: want.report}
		state.Report.Number = s.LastRun
	}
	s.Runs[kind] = state
	return state
}

// chooseCrawl is like chooseRun, and also chooses between an incremental and a full run.
func chooseCrawl(s *ledger.State, want wish) ledger.RunState {
	kind := want.report.Kind
	reasons := want.settings.Changes(s.Settings)
	if !want.indexAgrees && !s.Reconcile {
		reasons = append(reasons, ledger.IndexAndStateDiffer)
		s.Reconcile = true
	}
	if resumesFull := len(s.Runs[kind].Report.Full) > 0 && len(reasons) == 0; want.full && !resumesFull {
		reasons = append(reasons, ledger.AskedFor)
	}
	if len(reasons) > 0 {
		s.End(kind)
	}
	state := chooseRun(s, want)
	if state.Report.Resumed {
		return state
	}
	if want.settings.Scope != s.Settings.Scope { // links may have left the scope
		for url, o := range s.Origins {
			o.HadLinks = false
			s.Origins[url] = o
		}
	}
	s.ExtractionEpoch = s.ExtractionEpochFor(want.settings)
	s.Settings = want.settings
	s.NeedFull(reasons...)
	if len(s.FullBecause) > 0 {
		s.Epoch++
		state.Report.Full = slices.Clone(s.FullBecause)
		s.Runs[kind] = state
	}
	return state
}
