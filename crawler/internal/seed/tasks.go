package seed

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
)

// startPriority puts start URLs before every sitemap entry.
const startPriority = 100

func (s Seeder) queueStarts(ctx context.Context, policy *source.Policy, probes []*Probe, deferred originSet) error {
	var tasks []backend.Task
	for _, start := range policy.Source.Starts {
		if deferred.has(start) {
			tasks = append(tasks, policy.Task(start, "", source.Path{}))
		}
	}
	for _, p := range probes {
		if isPage := p.Result != nil || !p.Works(); isPage && policy.Source.FollowsLinks {
			task := policy.Task(p.Start, "", source.Path{})
			task.Priority = startPriority
			tasks = append(tasks, task)
		}
	}
	return s.Frontier.Add(ctx, policy.Run, tasks)
}

// queueListed drops the listings that the sitemaps no longer have, and queues the
// listed pages and what a delta run must look at again.
func (s Seeder) queueListed(ctx context.Context, policy *source.Policy, pass page.Pass) error {
	if !policy.Known.Listed && policy.Source.Complete {
		return nil
	}
	prune := func(e *ledger.Edit) (bool, error) { return e.After.Prune(pass), nil }
	return s.Ledger.ReviseAll(ctx, prune, func(edits []*ledger.Edit) error {
		var tasks []backend.Task
		for _, e := range edits {
			if task, ok := seedTask(&e.After, policy, pass, time.Now()); ok {
				tasks = append(tasks, task)
			}
		}
		return policy.Queue(ctx, s.Frontier, tasks)
	})
}

// seedTask returns the task of a page that a run begins with.
func seedTask(p *page.Page, policy *source.Policy, pass page.Pass, now time.Time) (task backend.Task, ok bool) {
	for _, l := range p.Listings {
		counts := l.Via == "" && (l.Pass == pass.Number || !pass.Delta)
		if counts && (!ok || l.Priority > task.Priority) {
			task, ok = policy.Task(p.URL(), l.File, source.Path{}), true
			task.Priority = l.Priority
		}
	}
	if ok || policy.Source.Complete {
		return task, ok
	}
	// No later list of changes names these again.
	sweep, reason := policy.Source.Sweep, p.Outcome.Reason
	sweep.Now = now
	outdated := p.Last.Epoch != policy.Rules.Epoch && (p.Doc.Present || p.Last.Hash != "")
	failing := p.Failures > 0 && (p.Doc.Present || !sweep.GivesUp(p))
	undeleted := p.Doc.Present && (reason.Ends() || p.Held)
	if outdated || failing || undeleted || reason == page.Budget || p.Doc.Dirty {
		return policy.Task(p.URL(), p.FoundOn, source.Path{Depth: min(p.Depth, policy.Source.MaxDepth)}), true
	}
	return task, false
}
