package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/index"
)

// Halt pauses or stops the unfinished run of a kind, if there is one.
func (e *Engine) Halt(ctx context.Context, kind backend.Kind, cause error) (err error) {
	storage, l := e.Source.Storage, e.Source.Reader()
	lock, err := storage.Lock(ctx, e.Source.Name, kind)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	known, err := l.TryState(ctx, func(s *ledger.State) error {
		state, ok := s.Runs[kind]
		if !ok {
			return errNoRun
		}
		report := state.Report
		report.Status = ledger.Interrupted
		if errors.Is(cause, ErrStop) {
			report.AddProblem(ledger.Stopped, cause.Error())
		}
		if err := l.SaveReport(ctx, &report); err != nil {
			return err
		}
		recordEnd(s, &report, cause)
		return nil
	})
	if errors.Is(err, errNoRun) {
		return nil
	} else if err != nil {
		return err
	}
	return l.DiscardEnded(ctx, storage, known)
}

var errNoRun = errors.New("there is no unfinished run")

// Progress is a look at a run that has not ended.
type Progress struct {
	Report          ledger.Report
	Tasks           backend.Stats
	Working, Paused bool
	Processes       int
}

// Progress returns how far the run of a kind has come; ok is false if there is none.
func (e *Engine) Progress(ctx context.Context, kind backend.Kind) (p Progress, ok bool, err error) {
	frontier := backend.Frontier(e.Source.Storage)
	var state ledger.RunState
	r := e.active(kind).Load()
	p.Working = r != nil
	if p.Working && r.coordinator.Exclusive() {
		frontier, state = r.parts.frontier, r.parts.progress.Snapshot()
	} else {
		known, _, err := e.Source.Reader().State(ctx)
		state, ok = known.Runs[kind]
		if !ok {
			return Progress{}, false, err
		}
		if membership := known.Membership(kind); membership != nil {
			p.Processes = len(membership.Members)
		}
	}
	p.Report, p.Paused = state.Report, state.Paused
	p.Tasks, err = frontier.Stats(ctx, state.Report.ID())
	return p, true, err
}

// RemoveSource deletes all documents of a source, and then its state.
func RemoveSource(ctx context.Context, source string, storage backend.Storage, indexer index.Indexer) (err error) {
	l := &ledger.Ledger{Source: source, Store: storage, Indexer: indexer}
	for _, kind := range []backend.Kind{backend.KindCrawl, backend.KindPurge} {
		lock, lockErr := storage.Lock(ctx, source, kind)
		if lockErr != nil {
			return lockErr
		}
		defer func() { err = errors.Join(err, lock.Unlock()) }()
		if lock.Lease == 0 {
			continue
		}
		if s, _, err := l.State(ctx); err != nil {
			return err
		} else if s.Membership(kind) != nil {
			return fmt.Errorf("%s of source %q: %w", kind, source, backend.ErrBusy)
		}
	}
	if err := l.Empty(ctx); err != nil {
		return fmt.Errorf("removing source %q: %w", source, err)
	}
	return storage.RemoveSource(ctx, source)
}
