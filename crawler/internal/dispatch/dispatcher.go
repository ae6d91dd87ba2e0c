// Package dispatch hands a frontier's tasks to a fixed pool of workers, and their
// results to one committer.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/coordinator"
	"github.com/spinne/spinne/crawler/internal/job"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/pace"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/internal/weburl"
)

// Parts are what [Drain] works with.
type Parts struct {
	Policy      *source.Policy
	Ledger      *ledger.Ledger
	Frontier    backend.Frontier
	Coordinator coordinator.Coordinator
	Planner     *job.Planner
	Worker      job.Worker
	Committer   job.Committer
}

// A dispatcher gives a worker only a task that can start at once, so no host's pace
// or slowness holds up another. All its state belongs to the goroutine of [Drain].
type dispatcher struct {
	parts  Parts
	pacer  *pace.Pacer
	queues queueSet

	work      chan assignment
	finished  chan result
	committed chan error
	// idle counts the workers without a task.
	idle       int
	batch      batch
	committing bool
}

type assignment struct {
	queue *queue
	task  job.Planned
}

type result struct {
	queue *queue
	task  *job.Finished
}

// Drain works until the frontier has nothing queued, delayed or leased. When ctx
// ends, what is finished is still saved under saving.
func Drain(ctx, saving context.Context, parts Parts) error {
	s := parts.Policy.Source
	d := &dispatcher{
		parts: parts, pacer: s.Visits.Pacer, idle: s.Workers,
		queues: queueSet{workers: s.Workers, atOnce: s.Visits.Allowance.AtOnce, hashQueues: s.Queues},
		work:   make(chan assignment, s.Workers), finished: make(chan result, s.Workers), committed: make(chan error, 1),
	}
	defer d.handBack(saving)
	working, stop := context.WithCancel(ctx)
	defer stop()
	var pool sync.WaitGroup
	for range s.Workers {
		pool.Go(func() { d.serve(working) })
	}
	err := d.loop(ctx, saving)
	stop()
	close(d.work)
	pool.Wait()
	close(d.finished)
	for r := range d.finished {
		d.receive(r)
	}
	if d.committing {
		if commitErr := <-d.committed; commitErr != nil {
			return commitErr
		}
	}
	if interrupted := ctx.Err() != nil && errors.Is(err, ctx.Err()); interrupted && len(d.batch.tasks) > 0 {
		return cmp.Or(parts.Committer.Commit(saving, d.batch.tasks, false), err)
	}
	parts.Committer.Discard(d.batch.tasks)
	return err
}

// serve is one worker.
func (d *dispatcher) serve(ctx context.Context) {
	for a := range d.work {
		f := d.parts.Worker.Do(ctx, a.task)
		if ctx.Err() == nil { // otherwise the result may be the cancellation's doing
			d.finished <- result{a.queue, f}
		}
	}
}

func (d *dispatcher) loop(ctx, saving context.Context) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		freed := d.pacer.Freed()
		wait, claimed, err := d.round(ctx)
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if claimed {
			continue
		}
		starved := d.idle > 0 && d.queues.needsLinks()
		if !d.committing && flushDue(d.batch, time.Now(), d.parts.Policy.Source.Visits.MemoryBytes, starved) {
			d.flush(saving)
		}
		if d.queues.drained && d.allIdle() && !d.committing && len(d.batch.tasks) == 0 {
			return nil
		}
		wait = min(wait, time.Until(d.queues.pollAt), time.Until(d.queues.renewAt))
		if len(d.batch.tasks) > 0 && !d.committing {
			wait = min(wait, time.Until(d.batch.due))
		}
		if d.idle == 0 {
			freed = nil
		}
		timer.Reset(wait)
		select {
		case r := <-d.finished:
			d.receive(r)
		case err := <-d.committed:
			d.committing = false
			d.queues.endCommit()
			if err != nil {
				return err
			}
		case <-freed:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (d *dispatcher) allIdle() bool { return d.idle == d.queues.workers }

// round starts what can start, and has the frontier refill and renew the queues. It
// returns the time until a host's pace allows more, and whether it got new tasks.
func (d *dispatcher) round(ctx context.Context) (wait time.Duration, claimed bool, err error) {
	terms := d.parts.Coordinator.Terms()
	if !time.Now().Before(d.queues.renewAt) { // after a stall, before any request
		if err := d.renewLeases(ctx, terms); err != nil {
			return 0, false, err
		}
	}
	wait = d.startAll(terms.Poll)
	if d.idle == 0 && d.queues.releaseSurplus(time.Now(), terms) {
		d.batch.due = time.Now()
	}
	claimed, err = d.claim(ctx, terms)
	if err != nil {
		return 0, false, err
	}
	return wait, claimed, d.renewLeases(ctx, terms)
}

// startAll starts all tasks that can start, one from each queue in turn. It returns
// the time until a host's pace allows another, or wait if that is less.
func (d *dispatcher) startAll(wait time.Duration) time.Duration {
	for passed := 0; passed < len(d.queues.held) && d.idle > 0 && !d.batch.full(); {
		started, until := d.start(d.queues.next())
		if started {
			passed = 0
			continue
		}
		passed++
		if until > 0 {
			wait = min(wait, until)
		}
	}
	return wait
}

// start gives a queue's first task to a worker, if it can start.
func (d *dispatcher) start(q *queue) (started bool, wait time.Duration) {
	if len(q.waiting) == 0 || q.blocked {
		return false, 0
	}
	if q.first == nil {
		q.first = new(d.parts.Planner.Plan(q.waiting[0]))
	}
	task := d.parts.Planner.Expire(*q.first)
	if task.Step == job.Fetch {
		task.Request.Turn, wait = d.takeTurn(q, task.URL)
		if task.Request.Turn == nil {
			return false, wait
		}
	}
	q.first = nil
	q.blocked = task.Step == job.ReadRobots
	if !q.blocked {
		q.waiting[0] = job.Claimed{} // frees its record
		q.waiting = q.waiting[1:]
	}
	q.working++
	d.idle--
	d.work <- assignment{q, task}
	return true, 0
}

// takeTurn takes the host's turn, if a hash queue's share of the allowance has room too.
func (d *dispatcher) takeTurn(q *queue, url string) (*pace.Turn, time.Duration) {
	host, allowance := weburl.Host(url), d.parts.Policy.Visitor.AllowanceFor(url)
	_, number, hashed := source.ReadQueue(q.lease.Queue)
	if onlyQueue := !hashed || (allowance.CrawlDelay > 0 && number == 0); onlyQueue {
		return d.pacer.Try(host, allowance)
	}
	whole := d.pacer.Ruled(host, allowance)
	queues := min(d.queues.hashQueues, whole.AtOnce)
	q.share = max((whole.AtOnce+queues-1-number)/queues, 1) // the shares add up to the whole
	if wait := time.Until(q.nextTurn); wait > 0 || q.working >= q.share {
		return nil, max(wait, 0)
	}
	turn, wait := d.pacer.Try(host, allowance)
	if turn != nil {
		q.nextTurn = time.Now().Add(max(whole.Gap, whole.CrawlDelay) * time.Duration(queues))
	}
	return turn, wait
}

func (d *dispatcher) receive(r result) {
	d.idle++
	r.queue.working--
	if r.task.Step == job.ReadRobots {
		r.queue.blocked = false
		return
	}
	r.queue.finished++
	d.batch.add(r.task, time.Now())
}

func (d *dispatcher) flush(ctx context.Context) {
	tasks, last := d.batch.tasks, d.allIdle() && !d.queues.hasWaiting()
	d.batch = batch{}
	d.committing = true
	d.queues.beginCommit()
	go func() { d.committed <- d.parts.Committer.Commit(ctx, tasks, last) }()
}

// claim asks the frontier for tasks where they are running low, loads their
// records, and reports whether there were any.
func (d *dispatcher) claim(ctx context.Context, terms coordinator.Terms) (bool, error) {
	now, free := time.Now(), d.idle
	if d.batch.full() {
		free = 0
	}
	d.queues.poll(now, terms)
	req := d.queues.claimRequest(now, terms, free)
	if len(req.Refill) == 0 && req.Queues == 0 {
		return false, nil
	}
	req.Run = d.parts.Policy.Run
	claim, err := d.parts.Frontier.Claim(ctx, req)
	if err != nil {
		return false, err
	}
	var keys []string
	for _, b := range claim.Batches {
		for _, t := range b.Tasks {
			keys = append(keys, t.Key)
		}
	}
	pages, err := d.parts.Ledger.Load(ctx, keys, true)
	if err != nil {
		return false, err
	}
	tasks := make([]job.Claimed, 0, len(keys))
	for _, b := range claim.Batches {
		for _, t := range b.Tasks {
			tasks = append(tasks, job.Claim(t, b.Lease, pages[len(tasks)]))
		}
	}
	d.queues.accept(now, req, claim, tasks)
	return len(claim.Batches) > 0, nil
}

// renewLeases hands back the queues that are used up, and renews the other leases.
func (d *dispatcher) renewLeases(ctx context.Context, terms coordinator.Terms) error {
	keep, release := d.queues.renewal(time.Now(), terms)
	if len(keep)+len(release) == 0 {
		return nil
	}
	renewal, err := d.parts.Frontier.Renew(ctx, backend.RenewRequest{Run: d.parts.Policy.Run, TTL: terms.Lease, Keep: keep, Release: d.releases(release)})
	d.queues.drop(renewal.Lost)
	return err
}

// handBack lets other processes have the queues at once. If that fails they wait
// for the leases to expire.
func (d *dispatcher) handBack(ctx context.Context) {
	if len(d.queues.held) > 0 && !d.parts.Coordinator.Exclusive() {
		_, _ = d.parts.Frontier.Renew(ctx, backend.RenewRequest{Run: d.parts.Policy.Run, Release: d.releases(d.queues.held)})
	}
}

// releases has the queues rest until their hosts' next turns.
func (d *dispatcher) releases(queues []*queue) (releases []backend.Release) {
	for _, q := range queues {
		host, _, _ := source.ReadQueue(q.lease.Queue)
		rest := max(time.Until(d.pacer.Next(host)), time.Until(q.nextTurn), 0)
		releases = append(releases, backend.Release{Lease: q.lease, Rest: rest})
	}
	return releases
}
