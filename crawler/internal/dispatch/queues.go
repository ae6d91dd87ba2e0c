package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/coordinator"
	"github.com/spinne/spinne/crawler/internal/job"
	"github.com/spinne/spinne/crawler/internal/source"
)

// claimTasks is how many tasks are claimed from one queue at a time.
const claimTasks = 64

// A queue is one that this process has leased.
type queue struct {
	lease backend.Lease
	since time.Time
	// waiting has the tasks that are not yet with a worker, and first the plan for the
	// first of them, once that is made.
	waiting []job.Claimed
	first   *job.Planned
	// working counts the tasks that are with a worker, finished those in the next
	// batch, and committing those in the batch that is on its way.
	working, finished, committing int
	// dry says that the frontier had no more, and nothing was committed since.
	dry bool
	// blocked says that a worker is reading robots.txt for the first task.
	blocked bool
	// share is a hash queue's part of the requests at once, and nextTurn when it has
	// another.
	share    int
	nextTurn time.Time
	// surplus says that it is to be handed back as soon as may be.
	surplus bool
}

func (q *queue) inUse() bool { return len(q.waiting)+q.working+q.finished+q.committing > 0 }

// A queueSet is the queues that this process holds. It does no I/O, and is told the time.
type queueSet struct {
	workers int
	// atOnce is the number of requests at once that a host allows, and hashQueues
	// the number of its queues.
	atOnce, hashQueues int

	held   []*queue
	cursor int
	// exhausted says that no further queue was to be had, and drained that no
	// task was left. Both hold until the next commit or poll.
	exhausted, drained bool
	pollAt, renewAt    time.Time
	// releaseAt is when surplus queues may next be given up, and yieldUntil until when
	// others have the first pick of those.
	releaseAt, yieldUntil time.Time
}

// next returns each queue in turn.
func (s *queueSet) next() *queue {
	s.cursor = (s.cursor + 1) % len(s.held)
	return s.held[s.cursor]
}

// refresh forgets what the frontier did not have.
func (s *queueSet) refresh() {
	s.exhausted = false
	for _, q := range s.held {
		q.dry = false
	}
}

// poll refreshes, if it is time.
func (s *queueSet) poll(now time.Time, terms coordinator.Terms) {
	if !now.Before(s.pollAt) {
		s.refresh()
		s.pollAt = now.Add(terms.Poll)
	}
}

// claimRequest asks for more tasks where they have run out, and for a new queue for
// each worker that is free to take one.
func (s *queueSet) claimRequest(now time.Time, terms coordinator.Terms, free int) backend.ClaimRequest {
	req := backend.ClaimRequest{Tasks: claimTasks, TTL: terms.Lease}
	for _, q := range s.held {
		hasTurn := now.Sub(q.since) < terms.Slice || s.exhausted
		if hasTurn && len(q.waiting) == 0 && !q.dry && !q.surplus {
			req.Refill = append(req.Refill, q.lease)
		}
	}
	if s.exhausted || free == 0 || now.Before(s.yieldUntil) {
		return req
	}
	req.Queues = min(free, 16*s.workers-len(s.held))
	if terms.HasPeers { // no more than it is sure to need
		req.Queues = min(req.Queues, 1+(free-1)/max(s.atOnce/s.hashQueues, 1))
	}
	return req
}

// accept takes in the answer to req. tasks are those of its batches, in order.
func (s *queueSet) accept(now time.Time, req backend.ClaimRequest, claim backend.Claim, tasks []job.Claimed) {
	s.drained = claim.Drained
	if due := now.Add(claim.Wait); claim.Wait > 0 && due.Before(s.pollAt) {
		s.pollAt = due
	}
	for _, q := range s.held {
		q.dry = q.dry || slices.Contains(req.Refill, q.lease)
	}
	fresh := 0
	for _, b := range claim.Batches {
		at := slices.IndexFunc(s.held, func(q *queue) bool { return q.lease == b.Lease })
		if at < 0 {
			// A lease of ours on the same queue has expired, as after a suspend.
			s.held = slices.DeleteFunc(s.held, func(q *queue) bool { return q.lease.Queue == b.Lease.Queue })
			at = len(s.held)
			s.held = append(s.held, &queue{lease: b.Lease, since: now})
			fresh++
		}
		q := s.held[at]
		q.dry = len(b.Tasks) < claimTasks
		q.waiting = append(q.waiting, tasks[:len(b.Tasks)]...)
		tasks = tasks[len(b.Tasks):]
	}
	s.exhausted = s.exhausted || fresh < req.Queues
}

// renewal takes out the queues that are used up. If it is time, it also returns the
// leases of the others.
func (s *queueSet) renewal(now time.Time, terms coordinator.Terms) (keep []backend.Lease, release []*queue) {
	s.held = slices.DeleteFunc(s.held, func(q *queue) bool {
		wantsMore := !q.dry && !q.surplus && now.Sub(q.since) < terms.Slice
		if q.inUse() || wantsMore {
			return false
		}
		release = append(release, q)
		if !q.dry {
			s.pollAt = now // it has more, which the next claim must see
		}
		return true
	})
	if now.Before(s.renewAt) {
		return nil, release
	}
	s.renewAt = now.Add(terms.Lease / 3)
	for _, q := range s.held {
		keep = append(keep, q.lease)
	}
	return keep, release
}

func (s *queueSet) drop(lost []backend.Lease) {
	s.held = slices.DeleteFunc(s.held, func(q *queue) bool { return slices.Contains(lost, q.lease) })
}

// releaseSurplus gives up queues that this process has no workers for, and reports
// whether there were any. It goes by halves, as the pace may leave a queue's turns unused.
func (s *queueSet) releaseSurplus(now time.Time, terms coordinator.Terms) bool {
	if !terms.HasPeers || now.Before(s.releaseAt) {
		return false
	}
	s.releaseAt = now.Add(terms.Poll)
	var surplus []*queue
	room := 0
	for _, q := range s.held {
		switch {
		case len(q.waiting) == 0 || q.blocked || q.surplus || q.lease.Queue == source.LocalQueue:
		case room < s.workers:
			room += cmp.Or(q.share, s.atOnce)
		default:
			surplus = append(surplus, q)
		}
	}
	for _, q := range surplus[len(surplus)/2:] {
		q.surplus = true
		if q.first == nil {
			q.waiting = nil
		} else { // it has taken its part of the budget
			q.waiting = q.waiting[:1]
		}
		s.yieldUntil = now.Add(3 * terms.Poll)
	}
	return len(surplus) > 0
}

// hasWaiting reports whether any task is yet to go to a worker.
func (s *queueSet) hasWaiting() bool {
	return slices.ContainsFunc(s.held, func(q *queue) bool { return len(q.waiting) > 0 })
}

// needsLinks reports whether the next batch may have work for idle workers.
func (s *queueSet) needsLinks() bool {
	ranOut := func(q *queue) bool {
		return len(q.waiting) == 0 && q.finished > 0 && q.lease.Queue != source.LocalQueue
	}
	return !s.hasWaiting() || slices.ContainsFunc(s.held, ranOut)
}

// beginCommit and endCommit move the finished tasks on.
func (s *queueSet) beginCommit() {
	for _, q := range s.held {
		q.committing, q.finished = q.finished, 0
	}
}

func (s *queueSet) endCommit() {
	for _, q := range s.held {
		q.committing = 0
	}
	s.refresh()
}
