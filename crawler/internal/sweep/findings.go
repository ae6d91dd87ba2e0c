package sweep

import (
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/progress"
	"github.com/spinne/spinne/crawler/internal/source"
)

// findings are what the records say about how a crawl went. The processes of a
// cluster share their records, and not their reports.
type findings struct {
	policy   *source.Policy
	progress *progress.Progress

	overBudget, answered int
	// failing is one page that got no answer, or an error.
	failing *page.Page
	// unreadFailures says that a page that was never read is failing.
	unreadFailures bool
}

func (f *findings) add(p *page.Page) {
	s, run := f.policy.Source, f.policy.Run.Number
	if !p.Reached(run) {
		return
	}
	f.unreadFailures = f.unreadFailures || p.IsUnreadFailure(run)
	if p.Last.LinksCut && p.Follows() && s.FollowsLinks {
		f.progress.Problem(ledger.LinksDropped, "%s has more than %d links, and the rest were dropped", p.URL(), s.Visits.MaxLinks)
	}
	switch o := p.Outcome; {
	case o.Reason == page.Budget:
		f.overBudget++
	case o.Reason.Failing() && (o.Status == 0 || o.Status >= 400):
		f.failing = p
	case o.Reason.Failing(), o.Status != 0 && p.Last != (page.LastContent{}): // a sitemap has no content
		f.answered++
	}
}

// report adds the problems that take all pages to see.
func (f *findings) report() {
	if report := f.progress.Snapshot().Report; f.answered == 0 && f.failing != nil && report.Sound() {
		f.progress.Problem(ledger.NothingFetched, "no page could be fetched; for example %s: %s", f.failing.URL(), f.failing.Outcome.Detail)
	}
}
