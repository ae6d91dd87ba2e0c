package engine

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/visit"
)

// openPurge queues every page that has a document.
func (r *run) openPurge(ctx context.Context) error {
	if err := r.checkReachable(ctx); err != nil {
		return err
	}
	err := r.ledger.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
		var tasks []backend.Task
		for _, p := range pages {
			if p.Doc.Present {
				task := r.task(p.URL(), p.FoundOn, path{})
				task.Key = p.Key // also if the rules for keys have changed since
				tasks = append(tasks, task)
			}
		}
		if len(tasks) == 0 {
			return nil
		}
		return r.frontier.Add(ctx, r.id, tasks)
	})
	if err != nil {
		return err
	}
	return r.enter(ctx, ledger.PhasePages)
}

// bounce follows a redirect to see whether it comes back, as one does that goes
// to fetch a cookie. If so, the page's second answer counts.
func (r *run) bounce(ctx context.Context, j *job) {
	next := j.result.Content.Redirect
	for range r.Visits.MaxRedirects {
		if next == "" || !scope.Fetches(r.inScope.Check(next)) {
			return
		}
		if r.Visits.URLs.Key(next) == j.task.Key {
			r.visitor.Free(j.result)
			j.order.Turn = nil
			j.result = r.visitor.Page(ctx, j.order)
			return
		}
		hop := r.visitor.FetchWithRetries(ctx, visit.FetchRequest{URL: next})
		r.visitor.Free(hop)
		next = hop.Content.Redirect
	}
}

// purgeOutcome returns what a purge has found out about a page.
func purgeOutcome(j *job) page.Outcome {
	switch {
	case j.result.Unchanged:
		return j.page.Last.Outcome
	case j.result.Document != nil || j.result.Suspect != "" && j.result.Outcome.Reason != page.NoIndex:
		return page.Outcome{Reason: page.Indexed, Status: j.result.Outcome.Status}
	}
	return j.result.Outcome
}

// decidePurge marks a page that is to go. It leaves the record of any other as
// it is, because it has not written what the page says now.
func (r *run) decidePurge(j *job) *ledger.Edit {
	p, reason := j.page, purgeOutcome(j).Reason
	goes := reason.Ends() && reason != page.CanonicalAlias || reason.Unwanted() && r.Sweep.RemoveUnwanted
	if !p.Doc.Present || !goes {
		return nil
	}
	e := &ledger.Edit{Before: p}
	e.After, _ = r.rules.Decide(*p, &j.result.FetchResult, page.Visit{Now: time.Now()})
	e.After.Run, e.After.Redone, e.After.Redo = p.Run, p.Redone, p.Redo // these are the crawl's
	e.After.Purge = r.id.Number
	return e
}

// countKept counts a page that a purge has looked at and left alone.
func (r *run) countKept(j *job) {
	if r.id.Kind != backend.KindPurge {
		return
	}
	seen := *j.page
	seen.Outcome = purgeOutcome(j)
	r.announce([]*ledger.Edit{{After: seen}})
}
