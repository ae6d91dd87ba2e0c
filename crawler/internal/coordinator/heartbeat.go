package coordinator

import (
	"context"
	"errors"
	"time"

	"github.com/spinne/spinne/crawler/internal/ledger"
)

const (
	// syncEvery is how often a member that visits pages adds its counts to the run's.
	syncEvery = 2 * time.Second
	// headStart bounds how long the leader visits pages alone, to use the answers
	// that it got when it tried the start URLs.
	headStart = 3 * time.Second
)

// renew returns this member's membership with the member alive in it, or nil.
func (m *Member) renew(s *ledger.State) *ledger.Membership {
	ms, id := s.Memberships[m.cluster.Kind], m.id.Load()
	if ms == nil || id == nil || ms.ID != *id {
		return nil
	}
	ms.Members[m.name] = s.Now.Add(m.cluster.Lease)
	s.Membership(m.cluster.Kind) // drops the dead
	m.size.Store(int64(len(ms.Members)))
	return ms
}

// syncState shows that this process lives, adds its counts to the run's, returns its
// quota to the budget, and makes a further change, which may be nil. m.mu must be held.
func (m *Member) syncState(ctx context.Context, change func(*ledger.State, *ledger.Membership)) (ledger.State, error) {
	counts := m.cluster.Progress.Snapshot().Report.Counts
	s, err := m.cluster.Ledger.TryState(ctx, func(s *ledger.State) error {
		ms := m.renew(s)
		if ms == nil {
			return ErrEvicted
		}
		if state := s.Runs[m.cluster.Kind]; m.visits != nil && state.Phase == ledger.PhasePages {
			state.Report.AddDifference(counts, m.visits.sent)
			state.Report.Duration += s.Now.Sub(ms.Timed)
			state.Pages -= m.visits.quota
			s.Runs[m.cluster.Kind] = state
			ms.Timed = s.Now
		}
		if change != nil {
			change(s, ms)
		}
		return nil
	})
	if err != nil {
		return s, err
	}
	m.synced = time.Now()
	if m.visits != nil {
		m.visits.sent, m.visits.quota = counts, 0
	}
	return s, nil
}

func (m *Member) update(ctx context.Context, change func(*ledger.State, *ledger.Membership)) (ledger.State, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.syncState(ctx, change)
}

// Sync shows that this process lives, and returns the source's state.
func (m *Member) Sync(ctx context.Context) (ledger.State, error) { return m.update(ctx, nil) }

// BeginVisits has what is counted from now on added to the run's counts. abort ends
// ctx, which is that of the visits.
func (m *Member) BeginVisits(ctx context.Context, abort context.CancelCauseFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.visits = &visits{ctx: ctx, abort: abort, began: time.Now(), sent: m.cluster.Progress.Snapshot().Report.Counts}
}

// EndVisits adds the last counts.
func (m *Member) EndVisits(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := m.syncState(ctx, nil)
	m.visits = nil
	return err
}

// Heartbeat keeps this process a member until ctx ends, and returns early if it was
// evicted. Other errors are left to the work itself, which meets them too.
func (m *Member) Heartbeat(ctx context.Context) error {
	ticker := time.NewTicker(min(2*PollEvery, m.cluster.Lease/3))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		if err := m.heartbeatOnce(ctx); errors.Is(err, ErrEvicted) {
			return err
		}
	}
}

func (m *Member) heartbeatOnce(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	s, _, err := m.cluster.Ledger.State(ctx)
	if err != nil {
		return err
	}
	ms := m.renew(&s)
	if ms == nil || m.replacedIn(ms) {
		return ErrEvicted
	}
	visiting, silence := m.visits != nil, time.Since(m.synced)
	hasHeadStart := visiting && ms.Leader == m.name
	switch {
	case hasHeadStart && (!m.cluster.HasProbes() || time.Since(m.visits.began) > headStart):
		_, err = m.syncState(ctx, m.vacate)
	case silence >= m.cluster.Lease/4, visiting && silence >= syncEvery:
		_, err = m.syncState(ctx, nil)
	}
	return err
}
