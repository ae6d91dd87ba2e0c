package engine

import (
	"context"
	"errors"
	"time"

	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/web"
)

// grace is how long finished work may take to be saved after a cancellation.
const grace = 15 * time.Second

// linger returns a context that outlasts ctx by the grace period.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-lingering.Done():
		}
	})
	return lingering, func() {
		stop()
		cancel()
	}
}

// conclude saves how the run ended, and what it takes to resume it if it has not.
func (r *run) conclude(ctx context.Context, err error) (*ledger.Report, error) {
	saving, cancel := linger(ctx)
	defer cancel()
	var saveErr error
	if refusal, ok := errors.AsType[*web.Refusal](err); ok && r.id.Number != 0 {
		saveErr = r.noteRefusal(saving, refusal)
	}
	state := r.snapshot()
	report := state.Report
	switch {
	case err != nil:
		err = fail(ctx, &report, err)
	case len(report.Problems) > 0:
		report.Status = ledger.Partial
	default:
		report.Status = ledger.Complete
	}
	r.Log.Info("run ends", "kind", r.id.Kind, "run", r.id.Number, "status", report.Status, "duration", report.Duration,
		"added", report.Added, "updated", report.Updated, "unchanged", report.Unchanged, "deleted", report.Deleted,
		"held", report.Held, "failed", report.Failed, "requests", report.Requests)
	for _, problem := range report.Problems {
		r.Log.Warn("problem", "kind", r.id.Kind, "run", r.id.Number, "detail", problem)
	}
	if r.id.Number != 0 {
		saveErr = errors.Join(saveErr, r.save(saving, state, &report, err))
	}
	if err == nil && saveErr != nil {
		err = fail(saving, &report, saveErr)
	}
	return &report, err
}

func (r *run) save(ctx context.Context, state ledger.RunState, report *ledger.Report, runErr error) error {
	if err := r.ledger.SaveReport(ctx, report); err != nil {
		return err
	}
	known, err := r.ledger.UpdateState(ctx, func(s *ledger.State) {
		s.Runs[r.id.Kind] = state
		concludeIn(s, r.id.Kind, report, runErr)
	})
	if err != nil {
		return err
	}
	if r.member != nil {
		r.member.crewID.Store(nil)
	}
	return r.tidy(ctx, known)
}

// concludeIn enters how the unfinished run of a kind came to a halt.
func concludeIn(s *ledger.State, kind backend.Kind, report *ledger.Report, err error) {
	state, crawl := s.Runs[kind], kind == backend.KindCrawl
	stopped := errors.Is(err, ErrStop)
	delete(s.Memberships, kind)
	if stopped {
		s.Times.Stopped = time.Now()
	}
	s.Times.LoginFailed = errors.Is(err, auth.ErrLoginFailed)
	if report.Status != ledger.Interrupted || stopped {
		s.Times.Note(report)
	}
	switch {
	case err == nil && crawl:
		s.FullBecause = nil
	case stopped && crawl:
		s.NeedFull("the last run was stopped")
	case err == nil || stopped || report.Status == ledger.Failed && state.Phase == ledger.PhaseSitemaps:
	default: // it can be resumed
		state.Paused = errors.Is(err, ErrPause)
		s.Runs[kind] = state
		return
	}
	s.End(kind)
}
