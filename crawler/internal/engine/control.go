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
func (c *Source) Halt(ctx context.Context, kind backend.Kind, cause error) (err error) {
	lock, err := c.Storage.Lock(ctx, c.Name, kind)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	r := &run{Source: c, frontier: c.Storage, ledger: c.Reader()}
	var report ledger.Report
	known, err := r.ledger.TryState(ctx, func(s *ledger.State) error {
		state, ok := s.Runs[kind]
		if !ok {
			return errNoRun
		}
		report = state.Report
		if report.Status = ledger.Interrupted; errors.Is(cause, ErrStop) {
			report.Problems = appendMessage(report.Problems, cause.Error())
		}
		if err := r.ledger.SaveReport(ctx, &report); err != nil {
			return err
		}
		refused := s.Times.LoginFailed
		concludeIn(s, kind, &report, cause)
		s.Times.LoginFailed = refused
		return nil
	})
	if errors.Is(err, errNoRun) {
		return nil
	} else if err != nil {
		return err
	}
	return r.tidy(ctx, known)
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
func (c *Source) Progress(ctx context.Context, kind backend.Kind) (p Progress, ok bool, err error) {
	frontier := backend.Frontier(c.Storage)
	var state ledger.RunState
	r := c.slot(kind).Load()
	if p.Working = r != nil; p.Working && r.member == nil {
		frontier, state = r.frontier, r.snapshot()
	} else {
		known, _, err := c.Reader().State(ctx)
		if state, ok = known.Runs[kind]; !ok {
			return Progress{}, false, err
		}
		if crew := known.Membership(kind); crew != nil {
			p.Processes = len(crew.Members)
		}
	}
	p.Report, p.Paused = state.Report, state.Paused
	p.Tasks, err = frontier.Stats(ctx, backend.RunID{Source: c.Name, Kind: kind, Number: state.Report.Number})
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
