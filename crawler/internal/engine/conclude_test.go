package engine

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
)

var errDisk = errors.New("the disk is full")

func TestFinalStatus(t *testing.T) {
	for _, c := range []struct {
		causes    []ledger.Cause
		err       error
		cancelled bool
		want      ledger.Status
	}{
		{nil, nil, false, ledger.Complete},
		{nil, nil, true, ledger.Complete},
		{[]ledger.Cause{ledger.DeletionsHeld}, nil, false, ledger.Partial},
		{[]ledger.Cause{ledger.BudgetUsed}, errDisk, false, ledger.Failed},
		{nil, errDisk, true, ledger.Interrupted},
	} {
		if got := finalStatus(&ledger.Report{Causes: c.causes}, c.err, c.cancelled); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestRecordEnd(t *testing.T) {
	for _, c := range []struct {
		err                          error
		status                       ledger.Status
		phase                        ledger.Phase
		resumable, paused, needsFull bool
	}{
		{nil, ledger.Partial, ledger.PhaseSweep, false, false, false},
		{errDisk, ledger.Failed, ledger.PhasePages, true, false, true},
		{ErrUnreachable, ledger.Failed, ledger.PhaseSitemaps, false, false, true},
		{context.Canceled, ledger.Interrupted, ledger.PhaseSitemaps, true, false, true},
		{ErrPause, ledger.Interrupted, ledger.PhasePages, true, true, true},
		{ErrStop, ledger.Interrupted, ledger.PhasePages, false, false, true},
	} {
		s, run := unfinished()
		run.Phase, run.Report.Status = c.phase, c.status
		s.Runs[backend.KindCrawl], s.FullBecause = run, []ledger.FullReason{ledger.AskedFor}
		recordEnd(s, &run.Report, c.err)
		if state, resumable := s.Runs[backend.KindCrawl]; resumable != c.resumable || state.Paused != c.paused || (len(s.FullBecause) > 0) != c.needsFull {
			t.Errorf("%v: got %+v", c.err, s)
		}
	}
}

func TestAnotherProcessGetsTheKindOfError(t *testing.T) {
	for _, err := range []error{fmt.Errorf("at the gate: %w", auth.ErrLoginFailed), ErrUnreachable, errors.New("a page says: " + ErrUnreachable.Error())} {
		report := &ledger.Report{}
		_ = fail(t.Context(), report, err)
		_, got := endOf(report, &ledger.State{})
		for _, kind := range []error{auth.ErrLoginFailed, ErrUnreachable} {
			if errors.Is(got, kind) != errors.Is(err, kind) {
				t.Errorf("%q is %q there: %v, and here: %v", err, kind, errors.Is(err, kind), errors.Is(got, kind))
			}
		}
	}
}
