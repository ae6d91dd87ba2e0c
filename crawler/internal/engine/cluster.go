package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
)

// share takes part in a run that other processes may work on too. ctx is the
// caller's, and work also ends when a login is refused.
func (m *member) share(ctx, work context.Context) (*ledger.Report, error) {
	for m.id.Number = m.Resumes; ; {
		if m.id.Number != 0 {
			if report, err := m.outcome(work, m.id.Number-1); report != nil {
				return report, err
			}
		}
		found, err := m.join(work)
		if err != nil {
			return m.giveUp(ctx, err)
		}
		before := found.LastRun
		if state, ok := found.Runs[m.id.Kind]; ok {
			before = state.Report.Number - 1
		}
		if err = m.serve(work); err != nil && ctx.Err() == nil && work.Err() != nil {
			err = context.Cause(work)
		}
		if !errors.Is(err, errDeposed) {
			if report, err := m.leave(ctx, err); !errors.Is(err, errDeposed) {
				return report, err
			}
		}
		m.leading.Store(false)
		m.queued.Clear()
		m.Resumes = 0
		if report, err := m.outcome(work, before); report != nil {
			return report, err
		}
	}
}

// giveUp ends this process's part, and saves nothing.
func (m *member) giveUp(ctx context.Context, err error) (*ledger.Report, error) {
	report := m.snapshot().Report
	return &report, fail(ctx, &report, err)
}

// serve does whatever the run needs next, until this process has swept.
func (m *member) serve(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	var heart sync.WaitGroup
	heart.Go(func() { cancel(m.beat(ctx)) })
	defer heart.Wait()
	defer cancel(nil)
	for swept := false; !swept && err == nil; {
		swept, err = m.step(ctx)
	}
	if err != nil && ctx.Err() != nil && errors.Is(context.Cause(ctx), errDeposed) {
		return errDeposed
	}
	return err
}

func (m *member) step(ctx context.Context) (swept bool, err error) {
	s, _, err := m.ledger.State(ctx)
	if err != nil {
		return false, err
	}
	c := s.Membership(m.id.Kind)
	if c != nil && c.Leader != "" && c.Leader != m.name {
		select {
		case <-time.After(lookEvery):
		case <-ctx.Done():
		}
		return false, ctx.Err()
	}
	if c != nil && c.Begun && s.Runs[m.id.Kind].Phase == ledger.PhasePages {
		if err := m.visit(ctx); err != nil {
			return false, err
		}
	}
	s, err = m.exchange(ctx, func(_ *ledger.State, c *ledger.Membership) { c.Leader = cmp.Or(c.Leader, m.name) })
	if err != nil || s.Memberships[m.id.Kind].Leader != m.name {
		return false, err
	}
	m.leading.Store(true)
	if swept, err = m.lead(ctx, s); swept || err != nil {
		return swept, err
	}
	m.leading.Store(false)
	if !m.early.empty() && !s.Memberships[m.id.Kind].Begun {
		if err := m.visit(ctx); err != nil { // during which beat steps down
			return false, err
		}
	}
	_, err = m.exchange(ctx, m.stepDown)
	return false, err
}

// takeUp makes the stored run this process's own.
func (m *member) takeUp(ctx context.Context, s ledger.State) {
	state := s.Runs[m.id.Kind]
	m.locked(func() {
		m.state, m.began = state, time.Now()
		m.visitor.Requests.Store(0)
	})
	m.id.Number, m.ledger.Run = state.Report.Number, state.Report.Number
	m.adopt(ctx, s)
}

// visit works on pages until none is left in the whole cluster.
func (m *member) visit(ctx context.Context) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	s, err := m.exchange(ctx, nil)
	if err != nil || s.Runs[m.id.Kind].Phase != ledger.PhasePages {
		return err
	}
	m.talk.Lock()
	m.takeUp(ctx, s)
	m.visiting, m.abort, m.sent = ctx, abort, m.snapshot().Report.Counts
	m.talk.Unlock()

	if err = m.drain(ctx); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	saving, cancel := linger(ctx)
	defer cancel()
	m.talk.Lock()
	defer m.talk.Unlock()
	_, tellErr := m.tell(saving, nil)
	m.visiting = nil
	return cmp.Or(err, tellErr)
}

// lead does the leader's part, as far as it can be done now.
func (m *member) lead(ctx context.Context, s ledger.State) (swept bool, err error) {
	c := s.Memberships[m.id.Kind]
	m.AllowMassDelete = c.AllowMassDelete
	if !c.Begun {
		if err := m.begin(ctx); err != nil {
			return false, err
		}
		return false, m.prepare(ctx)
	}
	m.takeUp(ctx, s)
	if m.state.Phase == ledger.PhasePages {
		claim, err := m.frontier.Claim(ctx, backend.ClaimRequest{Run: m.id, TTL: m.lease})
		if err != nil || !claim.Drained {
			return false, err
		}
		if err := m.close(ctx); err != nil || m.state.Phase == ledger.PhasePages {
			return false, err
		}
	}
	if c.Several && m.id.Kind == backend.KindCrawl {
		if agrees, err := m.indexAgrees(ctx); err != nil {
			return false, err
		} else if !agrees {
			m.problem("the index lacks documents that the run has written: all processes of a cluster must write to the same index")
		}
	}
	return true, m.sweepUp(ctx)
}

// leave ends this process's part. The run goes on if it is not done, others are
// at work, and err does not concern them all.
func (m *member) leave(ctx context.Context, err error) (*ledger.Report, error) {
	if err == nil {
		return m.conclude(ctx, nil)
	}
	saving, cancel := linger(ctx)
	defer cancel()
	leading, cause := m.leading.Load(), cmp.Or(context.Cause(ctx), err)
	all := errors.Is(cause, ErrPause) || errors.Is(cause, ErrStop) || errors.Is(cause, auth.ErrLoginFailed) ||
		leading && errors.Is(cause, ErrUnreachable)
	if leading && m.id.Number != 0 && m.state.Phase != ledger.PhasePages {
		_ = m.checkpoint(saving, func(*ledger.State) {}) // for its counts; the next call fails too
	}
	last := false
	s, tellErr := m.exchange(saving, func(s *ledger.State, c *ledger.Membership) {
		_, begun := s.Runs[m.id.Kind]
		if last = begun && (all || len(c.Members) == 1); last {
			c.Leader = m.name // which stops any other
		} else if delete(c.Members, m.name); len(c.Members) == 0 {
			delete(s.Memberships, m.id.Kind)
		}
	})
	if _, begun := s.Runs[m.id.Kind]; tellErr == nil && begun {
		m.takeUp(saving, s)
	}
	if tellErr != nil || !last {
		return m.giveUp(ctx, err)
	}
	m.leading.Store(true)
	return m.conclude(ctx, err)
}

// outcome returns what others have made of this process's run, whose number is
// above before. The report is nil if the run is still to be worked on.
func (m *member) outcome(ctx context.Context, before int64) (*ledger.Report, error) {
	s, _, err := m.ledger.State(ctx)
	if err != nil {
		return m.giveUp(ctx, err)
	}
	state, unfinished := s.Runs[m.id.Kind]
	if unfinished && (m.Resumes == state.Report.Number || s.Membership(m.id.Kind) != nil && m.id.Number == state.Report.Number) {
		return nil, nil
	}
	reports, err := m.ledger.Reports(ctx)
	if err != nil {
		return m.giveUp(ctx, err)
	}
	slices.Reverse(reports)
	at := slices.IndexFunc(reports, func(r *ledger.Report) bool {
		return r.Kind == m.id.Kind && r.Number > before && r.Number >= m.id.Number
	})
	if at < 0 {
		return nil, nil
	}
	report := reports[at]
	halted := unfinished && state.Report.Number == report.Number
	switch {
	case halted && s.Membership(m.id.Kind) != nil:
		return nil, nil
	case halted && state.Paused:
		return report, ErrPause
	case report.Status == ledger.Failed && s.Times.LoginFailed:
		return report, elsewhere(report, auth.ErrLoginFailed)
	case report.Status == ledger.Failed:
		return report, elsewhere(report, ErrUnreachable)
	case halted:
		return nil, nil
	case report.Status == ledger.Interrupted:
		return report, ErrStop
	}
	return report, nil
}

// elsewhere returns the error with which another process has ended a run. It is
// a kind, if it reads like one.
func elsewhere(report *ledger.Report, kind error) error {
	problems := strings.Join(report.Problems, "; ")
	if before, after, ok := strings.Cut(problems, kind.Error()); ok {
		return fmt.Errorf("in another process: %s%w%s", before, kind, after)
	}
	return fmt.Errorf("in another process: %s", problems)
}
