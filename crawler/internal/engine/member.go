package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
)

// errDeposed means that a process has lost its place while it was out of touch,
// or that another has ended the run.
var errDeposed = errors.New("the run has gone on without this process")

const (
	// lookEvery is how often a member looks for work, and for a pause or stop.
	lookEvery = 250 * time.Millisecond
	// tellEvery is how often it adds its counts to the run's.
	tellEvery = 2 * time.Second
	// headStart bounds how long the leader visits pages alone, to use the answers
	// that it got when it tried the start URLs.
	headStart = 3 * time.Second
)

// A member is one process's place in a [ledger.Membership].
type member struct {
	*run
	name string
	// leading says that this process takes itself for the leader, and size is the
	// number of members when it last looked.
	leading atomic.Bool
	size    atomic.Int64
	// crewID is nil before this process has joined, and once it has ended the crew.
	crewID atomic.Pointer[string]

	// talk is held during each exchange with the crew, and guards the rest.
	talk turnstile
	told time.Time
	// visiting is set while this process visits pages. sent is then the part of its
	// counts that the run has, and quota the pages it has taken from the budget.
	visiting context.Context
	abort    context.CancelCauseFunc
	sent     ledger.Counts
	quota    int
}

// A turnstile is a mutex for which waiting lets the time of [testing/synctest] pass.
type turnstile chan struct{}

func (t turnstile) Lock()   { t <- struct{}{} }
func (t turnstile) Unlock() { <-t }

func newMember(r *run) *member {
	m := &member{run: r, name: rand.Text(), talk: make(turnstile, 1)}
	r.ledger.Fence = m.fence
	return m
}

// fence fails for a member whose crew is gone, and for a leader that has been
// replaced. The ledger asks between reading and writing, and writes by
// compare-and-swap, so a process that stalls at any point cannot overwrite the
// work of a later leader or run.
func (m *member) fence(load func() (*ledger.State, error)) error {
	id := m.crewID.Load()
	if id == nil {
		return nil
	}
	s, err := load()
	if err != nil {
		return err
	}
	if c := s.Memberships[m.id.Kind]; c == nil || c.ID != *id || m.leading.Load() && c.Leader != m.name {
		return errDeposed
	}
	return nil
}

// join enters the crew, or founds it, and returns the state that it found.
func (m *member) join(ctx context.Context) (ledger.State, error) {
	want := ledger.Membership{Terms: m.Terms, Settings: m.Fingerprint, Full: m.Full, AllowMassDelete: m.AllowMassDelete}
	m.talk.Lock()
	defer m.talk.Unlock()
	return m.ledger.TryState(ctx, func(s *ledger.State) error {
		c, err := s.Admit(m.id.Kind, want)
		if err == nil {
			c.Members[m.name], m.told = s.Now.Add(m.lease), time.Now()
			m.crewID.Store(&c.ID)
		}
		return err
	})
}

// crewIn returns this member's crew with the member alive in it, or nil.
func (m *member) crewIn(s *ledger.State) *ledger.Membership {
	c := s.Memberships[m.id.Kind]
	if id := m.crewID.Load(); c == nil || id == nil || c.ID != *id {
		return nil
	}
	c.Members[m.name] = s.Now.Add(m.lease)
	s.Membership(m.id.Kind)
	m.size.Store(int64(len(c.Members)))
	return c
}

// tell shows that this process lives, adds its counts to the run's, returns its
// part of the budget, and makes a further change. m.talk must be held.
func (m *member) tell(ctx context.Context, change func(*ledger.State, *ledger.Membership)) (ledger.State, error) {
	counts := m.snapshot().Report.Counts
	s, err := m.ledger.TryState(ctx, func(s *ledger.State) error {
		c := m.crewIn(s)
		if c == nil {
			return errDeposed
		}
		if state, ok := s.Runs[m.id.Kind]; ok && m.visiting != nil && state.Phase == ledger.PhasePages {
			state.Report.AddDifference(counts, m.sent)
			state.Report.Duration += s.Now.Sub(c.Timed)
			state.Pages -= m.quota
			s.Runs[m.id.Kind], c.Timed = state, s.Now
		}
		if change != nil {
			change(s, c)
		}
		return nil
	})
	if err == nil {
		m.sent, m.quota, m.told = counts, 0, time.Now()
	}
	return s, err
}

func (m *member) exchange(ctx context.Context, change func(*ledger.State, *ledger.Membership)) (ledger.State, error) {
	m.talk.Lock()
	defer m.talk.Unlock()
	return m.tell(ctx, change)
}

// stepDown lets another be the leader. The run is ready for all by then.
func (m *member) stepDown(s *ledger.State, c *ledger.Membership) {
	if c.Leader == m.name {
		c.Leader, c.Begun, c.Timed = "", true, s.Now
	}
}

// beat keeps this process in the crew until ctx ends, and returns early if the
// crew is gone. Other errors are left to the work itself, which meets them too.
func (m *member) beat(ctx context.Context) error {
	ticker := time.NewTicker(min(2*lookEvery, m.lease/3))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		if err := m.beatOnce(ctx); errors.Is(err, errDeposed) {
			return err
		}
	}
}

func (m *member) beatOnce(ctx context.Context) error {
	m.talk.Lock()
	defer m.talk.Unlock()
	s, _, err := m.ledger.State(ctx)
	if err != nil {
		return err
	}
	c, silence := m.crewIn(&s), time.Since(m.told)
	switch {
	case c == nil || m.leading.Load() && c.Leader != m.name:
		return errDeposed
	case m.visiting != nil && c.Leader == m.name && (m.early.empty() || time.Since(m.began) > headStart):
		_, err = m.tell(ctx, m.stepDown)
	case silence >= m.lease/4 || m.visiting != nil && silence >= tellEvery:
		_, err = m.tell(ctx, nil)
	}
	return err
}

// spend takes a page from the budget of the whole crew. It draws several at a
// time while there are plenty.
func (m *member) spend() bool {
	m.talk.Lock()
	defer m.talk.Unlock()
	if m.quota == 0 {
		drawn := 0
		_, err := m.tell(m.visiting, func(s *ledger.State, _ *ledger.Membership) {
			state := s.Runs[m.id.Kind]
			left := m.MaxPages - state.Pages
			drawn = max(min(left, 1+left/1000, claimTasks), 0)
			state.Pages += drawn
			s.Runs[m.id.Kind] = state
		})
		if err != nil {
			m.abort(err) // so the page's outcome is not stored
			return false
		}
		m.quota = drawn
	}
	if m.quota == 0 {
		return false
	}
	m.quota--
	return true
}

// stillHeld returns the jobs whose queues this process still holds. The others
// belong to a process that may have seen newer pages.
func (m *member) stillHeld(ctx context.Context, jobs []*job) ([]*job, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	held := map[backend.Lease]bool{}
	req := backend.RenewRequest{Run: m.id, TTL: m.lease}
	for _, j := range jobs {
		if !held[j.queue.lease] {
			held[j.queue.lease], req.Keep = true, append(req.Keep, j.queue.lease)
		}
	}
	renewal, err := m.frontier.Renew(ctx, req)
	for _, l := range renewal.Lost {
		held[l] = false
	}
	var kept []*job
	for _, j := range jobs {
		if j.lost = j.lost || !held[j.queue.lease]; !j.lost {
			kept = append(kept, j)
		}
	}
	return kept, err
}
