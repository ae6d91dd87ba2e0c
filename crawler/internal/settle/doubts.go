package settle

import (
	"context"
	"slices"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/standin"
)

const (
	// maxHubs is the number of changed pages past which a site has been rebuilt, and
	// their lost links are not looked into.
	maxHubs = 100
	// maxOrphans and maxOrphanLoads bound the search for the documents behind one page's
	// links, and maxWitnesses the requests for such documents.
	maxOrphans, maxOrphanLoads, maxWitnesses = 16, 1000, 32
)

// A review is one look at the answers that a run has doubted.
type review struct {
	run    int64
	groups *standin.Groups
	// open counts those that are yet to be decided on, and hubs has the first of them
	// that have lost links.
	open int
	hubs []string
	// latest is the time of the last.
	latest time.Time
	// orphans has the hubs without whose links documents would go.
	orphans map[string]bool
}

func (s Settler) newReview() *review {
	return &review{run: s.Policy.Run.Number, groups: standin.NewGroups(s.Policy.Rules, s.Policy.State.StandIns), orphans: map[string]bool{}}
}

func (r *review) add(p *page.Page) {
	d := &p.Doubt
	if d.Run != r.run {
		return
	}
	r.groups.Add(p, d)
	if !d.Open(r.run) {
		return
	}
	r.open++
	if at := time.UnixMilli(d.At); at.After(r.latest) {
		r.latest = at
	}
	if d.Stage == page.SetAside && d.LosesLinks && len(r.hubs) <= maxHubs {
		r.hubs = append(r.hubs, p.Key)
	}
}

// Doubts is all the settling that a purge needs. It returns as [Settler.Settle] does.
func (s Settler) Doubts(ctx context.Context) (more bool, err error) {
	r := s.newReview()
	err = s.Ledger.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
		for _, p := range pages {
			r.add(p)
		}
		return nil
	})
	if err != nil || r.open == 0 {
		return false, err
	}
	return true, s.decide(ctx, r)
}

// decide gives answers that were set aside their verdicts, and queues their pages.
// Second requests are put off until no other verdict can lead to more of them, so
// that the run waits once for them all.
func (s Settler) decide(ctx context.Context, r *review) error {
	if err := s.findOrphans(ctx, r); err != nil {
		return err
	}
	due, err := s.giveVerdicts(ctx, r, page.Rejected, page.Accepted)
	if due || err != nil {
		return err
	}
	if err := s.Policy.Visitor.AwaitSecondAsking(ctx, r.latest); err != nil {
		return err
	}
	_, err = s.giveVerdicts(ctx, r, page.AskAgain)
	return err
}

// giveVerdicts gives those verdicts that are among stages, and reports whether any
// page is due.
func (s Settler) giveVerdicts(ctx context.Context, r *review, stages ...page.Stage) (due bool, err error) {
	judge := func(e *ledger.Edit) (bool, error) {
		p := &e.After
		if p.Doubt.Run != r.run || p.Doubt.Stage != page.SetAside {
			return false, nil
		}
		verdict := r.groups.Verdict(p, p.Doubt, r.orphans[p.Key])
		if !slices.Contains(stages, verdict.Stage) {
			return false, nil
		}
		p.Doubt = verdict
		return true, nil
	}
	err = s.Ledger.ReviseAll(ctx, judge, func(edits []*ledger.Edit) error {
		var tasks []backend.Task
		for _, e := range edits {
			if e.After.Doubt.Due(r.run) {
				tasks = append(tasks, s.again(&e.After))
			}
		}
		due = due || len(tasks) > 0
		return s.Policy.Queue(ctx, s.Frontier, tasks)
	})
	return due, err
}

// findOrphans looks at the documents that the run has not reached because a hub has
// lost its links. If the hub is a stand-in, they may be all the others that there are.
func (s Settler) findOrphans(ctx context.Context, r *review) error {
	if len(r.hubs) > maxHubs || !s.Policy.Source.Complete {
		return nil
	}
	asked := map[string]bool{}
	for _, key := range r.hubs {
		hub, err := s.Ledger.LoadOne(ctx, key, true)
		if err != nil {
			return err
		}
		orphans, err := s.orphansOf(ctx, hub)
		if err != nil {
			return err
		}
		r.orphans[key] = len(orphans) > 0
		for _, p := range orphans {
			undecided := hub.Doubt.Look.Groups() && !r.groups.Has(&hub.Doubt.Look)
			if undecided && !asked[p.Key] && len(asked) < maxWitnesses {
				asked[p.Key] = true
				s.askWitness(ctx, r, p)
			}
		}
	}
	return ctx.Err()
}

// orphansOf returns a few unreached documents that a page's stored links lead to.
func (s Settler) orphansOf(ctx context.Context, hub *page.Page) (orphans []*page.Page, err error) {
	settings, run := s.Policy.Source, s.Policy.Run.Number
	seen := map[string]bool{hub.Key: true}
	for queue := []*page.Page{hub}; len(queue) > 0 && len(orphans) < maxOrphans; queue = queue[1:] {
		var keys []string
		for _, url := range queue[0].Targets(settings.FollowsLinks) {
			if key := settings.Key(url); !seen[key] && len(seen) < maxOrphanLoads {
				seen[key] = true
				keys = append(keys, key)
			}
		}
		pages, err := s.Ledger.Load(ctx, keys, true)
		if err != nil {
			return nil, err
		}
		for _, p := range pages {
			if p.Reached(run) {
				continue
			}
			queue = append(queue, p)
			if p.Doc.Present && s.Policy.Fetches(p.URL()) {
				orphans = append(orphans, p)
			}
		}
	}
	return orphans[:min(len(orphans), maxOrphans)], nil
}

// askWitness requests a page, only to see what it says.
func (s Settler) askWitness(ctx context.Context, r *review, p *page.Page) {
	visitor, req := s.Policy.Visitor, s.Policy.Request(p, p.URL(), page.Outcome{})
	req.Known = nil
	result := visitor.FetchWithRetries(ctx, req)
	if result.RedirectsForNow() {
		result = visitor.FollowRedirectCycle(ctx, req, result, s.Policy.Fetches)
	}
	visitor.Free(result)
	r.groups.Add(p, &page.Doubt{Stage: page.SetAside, Look: result.Look()})
}

// undo takes back what the run has made of a stand-in before it knew it for one. A new
// page loses its document, and a known one is read again by the next run.
func (s Settler) undo(r *review, e *ledger.Edit) (changed bool) {
	p := &e.After
	change := p.ChangeIn(r.run)
	look, matches := r.groups.Matching(p.Last.Outline)
	if !matches || change == "" || p.Doubt.Run == r.run || s.Policy.Rules.AllowMassDelete {
		return false
	}
	if change != page.Added {
		p.Last.Distrust()
		return p.Last != e.Before.Last
	}
	e.Write = p.Remove(r.run)
	p.Forget()
	p.Change, p.ChangedIn = "", 0
	p.Doubt = page.Doubt{Stage: page.StandIn, Run: r.run, Runs: 1, Look: look}
	p.Outcome = look.Outcome(p.Outcome.Status)
	p.Failures, p.FailingSince = 1, time.Now().Unix()
	return true
}
