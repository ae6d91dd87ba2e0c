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
	before, reason := p.Page, finding(p).Reason
	if !before.Doc.Present || reason == page.CanonicalAlias || !m.policy.Source.Sweep.Purges(reason) {
		return nil
	}
	e := &ledger.Edit{Before: before}
	e.After, _ = m.policy.Rules.Decide(*before, &p.Result.FetchResult, page.Visit{Now: time.Now()})
	e.After.KeepCrawl(before)
	e.After.Purge = m.policy.Run.Number
	return e
}

func (m purge) inherited([]*Finished) map[string][]page.Listing { return nil }

// onConflict gives way: a crawl has looked since, and knows better.
func (m purge) onConflict(*Finished, *page.Page) resolution { return dropEdit }

func (m purge) found(*Finished) []backend.Task { return nil }

func (m purge) outcome(f *Finished) *page.Page {
	if f.Edit != nil {
		return &f.Edit.After
	}
	seen := *f.Page
	seen.Outcome = finding(&f.Planned)
	return &seen
}
