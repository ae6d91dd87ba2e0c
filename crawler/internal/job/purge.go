package job

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
)

// purge marks the pages that are to go. It leaves the record of any other as it is,
// because it does not write what the page says now.
type purge struct{ policy *source.Policy }

// NewPurge returns the mode of a purge.
func NewPurge(policy *source.Policy) Mode { return purge{policy} }

func (m purge) plan(c Claimed, f facts) Planned {
	planned := planVisit(m.policy, c, f)
	if planned.Verdict.Reason == page.FollowOnly {
		return planned.without(planned.Verdict)
	}
	return planned
}

func (m purge) takesPage(Claimed) bool { return false }

func (m purge) fetch(ctx context.Context, p Planned) Planned {
	visitor := m.policy.Visitor
	p.Result = visitor.FollowRedirectCycle(ctx, p.Request, visitor.Page(ctx, p.Request), m.policy.Fetches)
	return p
}

// finding returns what a purge has found out about a page.
func finding(p *Planned) page.Outcome {
	r := p.Result
	doubted := r.Suspect != "" && r.Outcome.Reason != page.NoIndex
	switch {
	case r.Unchanged:
		return p.Page.Last.Outcome
	case r.Document != nil || doubted:
		return page.Outcome{Reason: page.Indexed, Status: r.Outcome.Status}
	}
	return r.Outcome
}

func (m purge) decide(p *Planned) *ledger.Edit {
	before, reason, run := p.Page, finding(p).Reason, m.policy.Run.Number
	e := &ledger.Edit{Before: before, After: *before}
	crawlDoubts := before.Doubt.Stage != page.Believed && !before.Doubt.Purge
	goes := before.Doc.Present && reason != page.CanonicalAlias && m.policy.Source.Sweep.Purges(reason)
	if crawlDoubts {
		return nil
	}
	answer, v := &p.Result.FetchResult, page.Visit{Now: time.Now()}
	var doubt page.Doubt
	mayBeWall := before.Doc.Present && answer.Document != nil && answer.Face.Private()
	if rejected := before.Doubt.Due(run) && before.Doubt.Stage == page.Rejected; goes || rejected || mayBeWall {
		doubt = m.policy.Rules.Assess(before, answer, v)
	}
	switch {
	case doubt.Stage == page.Believed && goes:
		e.After, _ = m.policy.Rules.Decide(*before, answer, v)
		e.After.KeepCrawl(before)
		e.After.Purge = run
	case doubt.Stage == page.Believed && before.Doubt.Run != run:
		return nil
	case doubt.Stage == page.StandIn && doubt.Look.Private && before.Doc.Maybe():
		e.Write = e.After.Hide()
	}
	doubt.Purge, doubt.Runs = true, before.Doubt.Runs // only crawls make it last
	e.After.Doubt = doubt
	return e
}

func (m purge) inherited([]*Finished) map[string][]page.Listing { return nil }

// onConflict gives way: a crawl has looked since, and knows better.
func (m purge) onConflict(*Finished, *page.Page) resolution { return dropEdit }

func (m purge) found(*Finished) []backend.Task { return nil }

func (m purge) outcome(f *Finished) *page.Page {
	seen, run := *f.Page, m.policy.Run.Number
	if f.Edit != nil {
		seen = f.Edit.After
	}
	switch doubt := &seen.Doubt; {
	case doubt.Open(run):
		return nil
	case doubt.Run == run && doubt.Stage == page.StandIn:
		seen.Outcome = doubt.Look.Outcome(f.Result.Outcome.Status)
	case seen.Purge != run:
		seen.Outcome = finding(&f.Planned)
	}
	return &seen
}
