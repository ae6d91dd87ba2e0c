// Package coordinator answers what depends on who else works on a run: nobody, for
// [Alone], or the other processes of a cluster, for a [Member].
package coordinator

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/progress"
)

// A Coordinator is safe for concurrent use.
type Coordinator interface {
	// Exclusive reports whether no other process can be at work on the run, not
	// even a stalled one.
	Exclusive() bool
	// Terms says how this process is to hold queues just now.
	Terms() Terms
	// TakePage takes one page from the run's budget, if there is one left.
	TakePage() bool
	// Lost returns those of the leases that have gone to another process.
	Lost(ctx context.Context, run backend.RunID, leases []backend.Lease) ([]backend.Lease, error)
	// SaveCounts is called before tasks are completed. last says that the process
	// has no others, so the run may end with these.
	SaveCounts(ctx context.Context, last bool) error
	// RunEnded is called once the end of the run is stored.
	RunEnded()
}

// Terms say how a process holds queues.
type Terms struct {
	// Lease is how long leases last, and Poll the longest time between two claims
	// while workers are idle.
	Lease, Poll time.Duration
	// Slice is how long a queue is refilled before others get their turn.
	Slice time.Duration
	// HasPeers says that other processes want queues too.
	HasPeers bool
}

const longSlice = 30 * time.Second

// Alone is the coordinator of a process that has locked the run for itself.
type Alone struct {
	Progress *progress.Progress
	// MaxPages is 0 for no limit.
	MaxPages int
}

// Exclusive implements [Coordinator].
func (Alone) Exclusive() bool { return true }

// Terms implements [Coordinator].
func (Alone) Terms() Terms {
	return Terms{Lease: 30 * time.Second, Poll: time.Second, Slice: longSlice}
}

// TakePage implements [Coordinator].
func (a Alone) TakePage() (taken bool) {
	a.Progress.Update(func(s *ledger.RunState) {
		taken = s.Pages < a.MaxPages
		if taken {
			s.Pages++
		}
	})
	return taken
}

// Lost implements [Coordinator].
func (Alone) Lost(context.Context, backend.RunID, []backend.Lease) ([]backend.Lease, error) {
	return nil, nil
}

// SaveCounts saves the budget, so that a kill does not renew it.
func (a Alone) SaveCounts(ctx context.Context, _ bool) error {
	if a.MaxPages == 0 {
		return nil
	}
	return a.Progress.Checkpoint(ctx, nil)
}

// RunEnded implements [Coordinator].
func (Alone) RunEnded() {}
