package dispatch

import (
	"slices"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/coordinator"
	"github.com/spinne/spinne/crawler/internal/job"
	"github.com/spinne/spinne/crawler/internal/ledger"
)

var (
	now   = time.Unix(1000, 0)
	alone = coordinator.Terms{Lease: 30 * time.Second, Poll: time.Second, Slice: 30 * time.Second}
	peers = coordinator.Terms{Lease: 30 * time.Second, Poll: time.Second, Slice: time.Second, HasPeers: true}
)

func holding(queues ...*queue) *queueSet {
	for i, q := range queues {
		q.lease.Token, q.since = int64(i), now
	}
	return &queueSet{workers: 8, atOnce: 4, hashQueues: 1, held: queues}
}

func TestClaimRequest(t *testing.T) {
	for _, c := range []struct {
		name           string
		queue          queue
		exhausted      bool
		after          time.Duration
		terms          coordinator.Terms
		free           int
		refill, queues int
	}{
		{"run out", queue{}, false, 0, alone, 8, 1, 8},
		{"tasks are waiting", queue{waiting: make([]job.Claimed, 1)}, false, 0, alone, 3, 0, 3},
		{"dry", queue{dry: true}, false, 0, alone, 0, 0, 0},
		{"surplus", queue{surplus: true}, false, 0, alone, 0, 0, 0},
		{"its turn is over", queue{}, false, time.Minute, alone, 1, 0, 1},
		{"its turn is over, and there is no other", queue{}, true, time.Minute, alone, 1, 1, 0},
		{"among peers", queue{}, false, 0, peers, 8, 1, 2},
		{"among peers, with no free worker", queue{}, false, 0, peers, 0, 1, 0},
	} {
		s := holding(&c.queue)
		s.exhausted = c.exhausted
		if req := s.claimRequest(now.Add(c.after), c.terms, c.free); len(req.Refill) != c.refill || req.Queues != c.queues {
			t.Errorf("%s: got %+v, want %d refills and %d queues", c.name, req, c.refill, c.queues)
		}
	}
}

func TestAnExpiredLeaseIsReplaced(t *testing.T) {
	s := holding(&queue{lease: backend.Lease{Queue: "a"}, waiting: make([]job.Claimed, 5)})
	renewed := backend.Lease{Queue: "a", Token: 9}
	s.accept(now, backend.ClaimRequest{Queues: 2}, backend.Claim{Batches: []backend.Batch{{Lease: renewed, Tasks: make([]backend.Task, 2)}}}, make([]job.Claimed, 2))
	if len(s.held) != 1 || s.held[0].lease != renewed || len(s.held[0].waiting) != 2 || !s.exhausted {
		t.Errorf("got %+v, with %+v first", s, s.held[0])
	}
}

func TestOnlyUsedUpQueuesAreReleased(t *testing.T) {
	usedUp := &queue{dry: true}
	s := holding(usedUp, &queue{}, &queue{dry: true, working: 1}, &queue{dry: true, finished: 1}, &queue{dry: true, committing: 1})
	if keep, release := s.renewal(now, alone); len(keep) != 4 || !slices.Equal(release, []*queue{usedUp}) {
		t.Errorf("got %v to keep, and %v to release", keep, release)
	}
	if keep, _ := s.renewal(now.Add(time.Second), alone); keep != nil {
		t.Errorf("%v are renewed again at once", keep)
	}
}

func TestHalfOfTheSurplusIsReleased(t *testing.T) {
	var queues []*queue
	for range 6 { // two have work for all workers
		queues = append(queues, &queue{waiting: make([]job.Claimed, 3)})
	}
	queues[5].first = &job.Planned{}
	s := holding(queues...)
	if s.releaseSurplus(now, alone) || !s.releaseSurplus(now, peers) {
		t.Fatal("queues are to be released among peers, and only there")
	}
	for i, want := range []int{3, 3, 3, 3, 0, 1} {
		if q := queues[i]; len(q.waiting) != want || q.surplus != (want < 3) {
			t.Errorf("queue %d: got %+v, want %d tasks", i, q, want)
		}
	}
}

func TestFlushDue(t *testing.T) {
	const memory = 800
	for _, c := range []struct {
		name          string
		tasks         int
		bytes         int64
		age           time.Duration
		starved, want bool
	}{
		{"empty", 0, 0, time.Hour, true, false},
		{"young and small", ledger.BatchSize - 1, memory/8 - 1, flushAfter - 1, false, false},
		{"full", ledger.BatchSize, 0, 0, false, true},
		{"old", 1, 0, flushAfter, false, true},
		{"large", 1, memory / 8, 0, false, true},
		{"workers lack its links", 1, 0, 0, true, true},
	} {
		b := batch{tasks: make([]*job.Finished, c.tasks), bytes: c.bytes, due: now.Add(flushAfter)}
		if got := flushDue(b, now.Add(c.age), memory, c.starved); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
