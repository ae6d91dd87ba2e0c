package engine

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
)

// forgetAfter is how long a URL that has no document can still be explained
// after the last run that met it.
const forgetAfter = 30 * 24 * time.Hour

// A census is what the sweep must know before it deletes anything.
type census struct {
	sweep page.Sweep
	// documents is their number before the run, and deletions how many would go.
	documents, deletions int
}

// takeCensus finds out whether the run was sound, and what it would delete.
func (r *run) takeCensus(ctx context.Context) (census, error) {
	c := census{sweep: r.Sweep}
	c.sweep.Run, c.sweep.Now = r.id.Number, time.Now()
	// Which kind of sweep it is shows only at the end, so each is counted.
	final := c.sweep
	final.Final = true
	blind := final
	blind.HasUnreadFailures = true
	deletions := map[page.Sweep]int{}
	overBudget, answered, failing := 0, 0, 0
	var example *page.Page
	err := r.ledger.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
		for _, p := range pages {
			c.sweep.HasUnreadFailures = c.sweep.HasUnreadFailures || p.IsUnreadFailure(r.id.Number)
			if p.Reached(r.id.Number) && p.Outcome.Reason == page.Budget {
				overBudget++
			} else if p.Reached(r.id.Number) && p.Follows() && p.Last.LinksCut && r.FollowsLinks {
				r.problem("%s has more than %d links, and the rest were dropped", p.URL(), r.Visits.MaxLinks)
			}
			switch o := p.Outcome; {
			case !p.Reached(r.id.Number):
			case o.Reason.Failing() && (o.Status == 0 || o.Status >= 400):
				failing, example = failing+1, p
			case o.Reason.Failing() || o.Status != 0 && p.Last != page.LastContent{}: // a sitemap has no reading
				answered++
			}
			if !p.Doc.Present {
				continue
			}
			if p.ChangeIn(r.id.Number) != page.Added {
				c.documents++
			}
			modest, unwanted := final, r.unwanted(p).Reason != ""
			modest.Final = false
			for _, s := range []page.Sweep{modest, final, blind} {
				if r.fate(s, p, unwanted) == page.Delete {
					deletions[s]++
				}
			}
		}
		return nil
	})
	if answered == 0 && failing > 0 && r.id.Kind == backend.KindCrawl && len(r.state.Report.Problems) == 0 {
		r.problem("no page could be fetched; for example %s: %s", example.URL(), example.Outcome.Detail)
	}
	if r.id.Kind == backend.KindPurge {
		overBudget = r.state.Report.Reasons[page.Budget]
	}
	if overBudget > 0 && r.MaxPages > 0 && r.state.Pages >= r.MaxPages {
		r.problem("the budget of %d pages was used up, and %d more were not fetched", r.MaxPages, overBudget)
	} else if overBudget > 0 {
		r.problem("the run's budget was used up, and %d pages were not fetched", overBudget)
	}
	c.sweep.Final = r.id.Kind == backend.KindCrawl && r.Complete && len(r.state.Report.Problems) == 0
	c.sweep.HasUnreadFailures = c.sweep.HasUnreadFailures && c.sweep.Final
	c.deletions = deletions[c.sweep]
	return c, err
}

// unwanted returns why the settings rule out a page that the crawl did not reach.
func (r *run) unwanted(p *page.Page) page.Outcome {
	if r.id.Kind == backend.KindCrawl && !p.Reached(r.id.Number) {
		if verdict := r.wanted(p, p.URL()); verdict.Reason.Unwanted() && (verdict.Reason != page.FollowOnly || r.inScope.Check(p.URL()) == verdict) {
			return verdict
		}
	}
	return page.Outcome{}
}

func (r *run) fate(s page.Sweep, p *page.Page, unwanted bool) page.Fate {
	if r.id.Kind == backend.KindCrawl {
		return s.Fate(p, unwanted)
	}
	if reason := p.Outcome.Reason; p.Purge == r.id.Number && (reason.Ends() || reason.Unwanted() && s.RemoveUnwanted) {
		return page.Delete
	}
	return page.Keep
}

// sweepUp deletes what the run has shown to be gone, unless the guard holds it,
// gives the documents that it did not visit their ACLs, and takes the final count.
func (r *run) sweepUp(ctx context.Context) error {
	c, err := r.takeCensus(ctx)
	if err != nil {
		return err
	}
	if r.known.HeldOf > 0 {
		c.documents = min(c.documents, r.known.HeldOf)
	}
	hold := !r.AllowMassDelete && r.Guard.Holds(c.deletions, c.documents) && r.Guard.Percent < 100
	var total ledger.Counts
	stillHeld, refusals := false, []string(nil)
	err = r.ledger.ReviseScan(ctx, backend.ScanQuery{}, func(e *ledger.Edit) (bool, error) { return r.sweepPage(ctx, c.sweep, hold, e) }, func(edits []*ledger.Edit) error {
		for _, e := range edits {
			p := &e.After
			if e.Refused != nil {
				refusals = appendMessage(refusals, "the index refused to delete "+p.URL()+": "+e.Refused.Error())
			}
			stillHeld = stillHeld || p.Held
			r.tally(&total, p)
			if !e.Remove && (p.ChangeIn(r.id.Number) != e.Before.ChangeIn(r.id.Number) || p.Held != e.Before.Held || p.Outcome != e.Before.Outcome) {
				r.observe(p)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = r.checkpoint(ctx, func(s *ledger.State) {
		if hold {
			s.HeldOf = c.documents
		} else if !stillHeld {
			s.HeldOf = 0
		}
	})
	// After the checkpoint, for these do not make a resumed sweep unsound.
	r.finalCount(total, hold, c)
	for _, refusal := range refusals {
		r.problem("%s", refusal)
	}
	return err
}

func (r *run) finalCount(total ledger.Counts, hold bool, c census) {
	r.locked(func() {
		counts := &r.state.Report.Counts
		if r.id.Kind == backend.KindPurge {
			counts.Deleted = total.Deleted
		} else if total.Requests = counts.Requests; total.Reasons != nil {
			*counts = total
		}
		if hold {
			counts.Held = c.deletions
		}
	})
	if hold {
		r.problem("%d of %d documents would be deleted, which is more than %d%%; they are held until a run with mass deletion allowed",
			c.deletions, c.documents, r.Guard.Percent)
	}
	if total.Unlisted > 0 && r.id.Kind == backend.KindCrawl {
		r.warn("%d documents admit nobody, because the sitemaps carry ACLs and do not list them", total.Unlisted)
	}
}

func (r *run) tally(total *ledger.Counts, p *page.Page) {
	if p.Run == r.id.Number || p.ChangeIn(r.id.Number) != "" || p.Held && r.id.Kind == backend.KindCrawl {
		total.Count(p, r.id.Number)
	}
	if p.Doc.Present && r.known.Carried.Any && p.Doc.Hidden() && r.Policy.Unlisted(p, r.known.Carried) {
		total.Unlisted++
	}
}

func (r *run) sweepPage(ctx context.Context, s page.Sweep, hold bool, e *ledger.Edit) (changed bool, err error) {
	p, crawl := &e.After, r.id.Kind == backend.KindCrawl
	met := p.Run == r.id.Number
	if !p.Doc.Maybe() && (met || !crawl) {
		return s.Forgets(p), nil
	}
	unwanted := r.unwanted(p)
	fate := r.fate(s, p, unwanted.Reason != "")
	if crawl && !met && (s.Final && p.Pushed < r.id.Number || fate == page.Delete) && p.Outcome.Reason != page.Unlinked {
		if p.Outcome = unwanted; unwanted.Reason == "" {
			p.Outcome = page.Outcome{Reason: page.Unlinked, Detail: "no link or sitemap entry leads to it any more"}
		}
		p.Outcome.Unreached, p.Outcome.Status, p.Failures = true, e.Before.Outcome.Status, 0
	}
	switch {
	case !p.Doc.Maybe():
		e.Remove = len(p.Listings) == 0 && s.Now.Sub(time.Unix(p.Met, 0)) > forgetAfter
	case fate == page.Delete && !hold:
		if e.Write = p.Remove(r.id.Number); !met {
			p.Met = s.Now.Unix()
		}
	case crawl:
		if fate == page.Spare && p.MissedIn != r.id.Number {
			p.Missed, p.MissedIn, changed = p.Missed+1, r.id.Number, true
		}
		p.Held = fate == page.Delete && p.Doc.Present || p.Held && !p.Reached(r.id.Number)
		if visited := p.Reached(r.id.Number) && p.Outcome.Reason == page.Indexed; !visited || r.state.Reopened {
			err = r.reconsider(ctx, e)
		}
	case fate == page.Delete:
		if p.Held = true; p.Doc.Withdrawn {
			e.Write = p.Hide()
		}
	}
	return s.Forgets(p) || changed || p.Held != e.Before.Held || p.Outcome != e.Before.Outcome, err
}
