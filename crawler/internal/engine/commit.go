package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
)

// commit stores what a batch of jobs found, and only then ends their tasks. last
// says that the process has no other jobs, so the run may end with these.
func (r *run) commit(ctx context.Context, jobs []*job, last bool) error {
	defer r.free(jobs)
	err := r.bequeathAll(ctx, jobs)
	for open := jobs; err == nil && len(open) > 0; {
		if open, err = r.store(ctx, open); err == nil {
			open, err = r.own(ctx, open)
		}
	}
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.lost })
	done := make([]backend.Completion, len(jobs))
	var edits []*ledger.Edit
	for i, j := range jobs {
		done[i] = backend.Completion{Lease: j.queue.lease, Task: j.task, Retry: j.retry, Delay: j.delay}
		switch {
		case j.retry:
		case j.edit == nil:
			done[i].Found = r.found(j.page, j.task)
			r.countKept(j)
		default:
			done[i].Found = r.found(&j.edit.After, j.task)
			if j.step != stepReplay {
				edits = append(edits, j.edit)
			}
		}
	}
	r.announce(edits)
	if err := r.recordUnwanted(ctx, done); err != nil {
		return err
	}
	if r.member != nil && last {
		_, err = r.member.exchange(ctx, nil)
	} else if r.member == nil && r.MaxPages > 0 {
		err = r.checkpoint(ctx, func(*ledger.State) {})
	}
	if err != nil {
		return err
	}
	return r.frontier.Complete(ctx, r.id, done)
}

// recordUnwanted records the found URLs that the scope rules out, and takes them
// from the completions. On most sites they outnumber the pages, and their way
// through the frontier would cost more than their records.
func (r *run) recordUnwanted(ctx context.Context, done []backend.Completion) error {
	var tasks []backend.Task
	at := map[string]int{}
	for i := range done {
		done[i].Found = slices.DeleteFunc(done[i].Found, func(t backend.Task) bool {
			if t.Queue != localQueue {
				return false
			}
			if n, ok := at[t.Key]; !ok {
				at[t.Key], tasks = len(tasks), append(tasks, t)
			} else if t.Depth < tasks[n].Depth {
				tasks[n] = t
			}
			return true
		})
	}
	slices.SortFunc(tasks, func(a, b backend.Task) int { return strings.Compare(a.Key, b.Key) })
	for part := range slices.Chunk(tasks, 5*ledger.BatchSize) {
		keys := make([]string, len(part))
		for i, t := range part {
			keys[i] = t.Key
		}
		var left []backend.Task
		edits, err := r.ledger.ReviseKeys(ctx, keys, func(e *ledger.Edit) (bool, error) {
			n, _ := slices.BinarySearch(keys, e.Before.Key)
			j := newJob(part[n], nil, e.Before)
			verdict := r.inScope.Check(j.url)
			// These may have a document to look after, or links that count.
			if p := e.Before; p.Doc.Maybe() || p.Last != (page.LastContent{}) || !verdict.Reason.Unwanted() || scope.Fetches(verdict) {
				left = append(left, part[n])
				return false, nil
			}
			r.planJob(j)
			if r.decide(j); j.edit != nil {
				e.After = j.edit.After
			}
			return j.edit != nil, nil
		})
		if err != nil {
			return err
		}
		done[0].Found = append(done[0].Found, left...)
		r.announce(slices.DeleteFunc(edits, func(e *ledger.Edit) bool { return e.Before.Reached(r.id.Number) || !e.After.Reached(r.id.Number) }))
	}
	return nil
}

// own returns those of the jobs, whose records have changed since they were
// claimed, that are still this process's to store.
func (r *run) own(ctx context.Context, jobs []*job) ([]*job, error) {
	if r.member == nil {
		return jobs, nil
	}
	return r.member.stillHeld(ctx, jobs)
}

func (r *run) free(jobs []*job) {
	for _, j := range jobs {
		if j.result != nil {
			r.visitor.Free(j.result)
		}
	}
}

// store applies the jobs' edits. It returns the jobs whose records had changed
// meanwhile, decided anew.
func (r *run) store(ctx context.Context, jobs []*job) (again []*job, err error) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.edit == nil })
	edits := make([]*ledger.Edit, len(jobs))
	for i, j := range jobs {
		edits[i] = j.edit
	}
	if err := r.ledger.Apply(ctx, edits, r.failRefused); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if !j.edit.Conflict {
			continue
		}
		before := j.page
		if j.page, err = r.ledger.LoadOne(ctx, j.task.Key, true); err != nil {
			return nil, err
		}
		j.edit = nil
		if r.id.Kind == backend.KindPurge { // a crawl has looked since, and knows better
			continue
		}
		if j.verdict = r.wanted(j.page, j.url); j.step != stepReplay && j.result.Unchanged {
			// The confirmation was for the record as it was.
			j.retry = before.Last.Hash != j.page.Last.Hash || r.order(j.page, j.url, j.verdict).Known == nil
		}
		// A push may have seen a newer page than this visit did.
		if j.retry = j.retry || before.Pushes != j.page.Pushes; !j.retry {
			r.decide(j)
			again = append(again, j)
		}
	}
	return again, nil
}

// failRefused makes a page failing whose write the index has refused.
func (r *run) failRefused(e *ledger.Edit) {
	detail := page.Line("the index refused it: "+e.Refused.Error(), 500)
	e.After.Outcome = page.Outcome{Reason: page.IndexFailed, Detail: detail, Status: e.After.Outcome.Status}
	r.rules.CountFailure(&e.After, e.Before, time.Now())
}

// bequeathAll passes the listings of redirects on to their targets, before any
// of those can be written without them.
func (r *run) bequeathAll(ctx context.Context, jobs []*job) error {
	bequests := map[string][]page.Listing{}
	for _, j := range jobs {
		if j.edit == nil || r.id.Kind == backend.KindPurge {
			continue
		}
		if p := &j.edit.After; p.Last.Redirect != "" && p.Follows() && len(p.Listings) > 0 {
			key := r.Visits.URLs.Key(p.Last.Redirect)
			bequests[key] = page.MergeInherited(bequests[key], p.ListingsForTarget(false))
		}
	}
	return r.bequeath(ctx, bequests)
}

// bequeath adds inherited listings to the pages with the given keys.
func (r *run) bequeath(ctx context.Context, bequests map[string][]page.Listing) error {
	_, err := r.ledger.ReviseKeys(ctx, slices.Sorted(maps.Keys(bequests)), func(e *ledger.Edit) (bool, error) {
		if !e.After.Inherit(bequests[e.After.Key]) {
			return false, nil
		}
		return true, r.reconsider(ctx, e)
	})
	return err
}

// announce counts stored outcomes, and tells the observers.
func (r *run) announce(edits []*ledger.Edit) {
	r.locked(func() {
		for _, e := range edits {
			r.state.Report.Count(&e.After, r.id.Number)
		}
	})
	for _, e := range edits {
		r.observe(&e.After)
	}
}

func (r *run) observe(p *page.Page) {
	r.Log.Debug("outcome", "url", p.URL(), "reason", p.Outcome.Reason, "detail", p.Outcome.Detail, "status", p.Outcome.Status)
	if r.Observe != nil {
		r.Observe(p, r.id.Number)
	}
}
