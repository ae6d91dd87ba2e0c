package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/crawler/internal/web"
	"github.com/spinne/spinne/internal/weburl"
)

// earlyVisits keeps the answers that were fetched to try the start URLs. They
// cannot be indexed before the sitemaps are read, and are not fetched twice.
type earlyVisits struct {
	mu     sync.Mutex
	visits map[string]func() *visit.Result
	bytes  int64
}

// get returns the answer for a key, from fetch unless there is one. It is kept
// if all kept answers together stay within limit.
func (e *earlyVisits) get(key string, limit int64, fetch func() (*visit.Result, int64)) *visit.Result {
	e.mu.Lock()
	if e.visits == nil {
		e.visits = map[string]func() *visit.Result{}
	}
	if e.visits[key] == nil {
		e.visits[key] = sync.OnceValue(func() *visit.Result {
			result, size := fetch()
			e.mu.Lock()
			defer e.mu.Unlock()
			if e.bytes += size; e.bytes > limit && size > 0 {
				delete(e.visits, key)
			}
			return result
		})
	}
	once := e.visits[key]
	e.mu.Unlock()
	return once()
}

// take returns and forgets the answer for a key; nil if there is none.
func (e *earlyVisits) take(key string) *visit.Result {
	e.mu.Lock()
	once := e.visits[key]
	delete(e.visits, key)
	e.mu.Unlock()
	if once == nil {
		return nil
	}
	return once()
}

func (e *earlyVisits) empty() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.visits) == 0
}

func (e *earlyVisits) close() {
	for _, once := range e.visits {
		once().Sitemap.Close()
	}
}

// A probe is what came of trying one start URL.
type probe struct {
	start string
	// keys are those of the pages on the way, and url is the last of them.
	keys []string
	url  string
	// failure has a reason if the start URL does not work.
	failure page.Outcome
	// suspended says that it fails by looking like a maintenance page.
	suspended bool
	hasLinks  bool
	twins     []scope.Area
	result    *visit.Result
}

func (p *probe) isSitemap() bool { return p.failure.Reason == "" && p.result.Sitemap != nil }

func (p *probe) problem() string {
	if p.url != p.start {
		return fmt.Sprintf("the start URL %s leads to %s, which does not work: %s", p.start, page.Shown(p.url), p.failure.Detail)
	}
	return fmt.Sprintf("the start URL %s does not work: %s", p.start, p.failure.Detail)
}

// probeStarts tries start URLs.
func (r *run) probeStarts(ctx context.Context, starts []string) ([]*probe, error) {
	probes := make([]*probe, len(starts))
	var g errgroup.Group
	g.SetLimit(r.Workers)
	for i, start := range starts {
		g.Go(func() (err error) {
			probes[i], err = r.probe(ctx, start)
			return err
		})
	}
	return probes, cmp.Or(g.Wait(), ctx.Err())
}

// probe follows a start URL to its end, and changes nothing.
func (r *run) probe(ctx context.Context, start string) (*probe, error) {
	p, within := &probe{start: start, url: start}, r.inScope
	for {
		if p.url != start && !page.IsBadURL(p.url) && weburl.Host(p.url) != weburl.Host(start) && scope.Twins(start, p.url) {
			p.twins = append(p.twins, scope.Area{Host: weburl.Host(p.url), Folder: r.areaOf(start).Folder})
			within = within.With(p.twins...)
		}
		verdict, key := within.Check(p.url), r.Visits.URLs.Key(p.url)
		if !scope.Fetches(verdict) {
			p.failure = verdict
			return p, nil
		}
		if slices.Contains(p.keys, key) {
			r.early.take(key) // the hops since may have set the cookie that it wants
		}
		p.keys = append(p.keys, key)
		stored, err := r.ledger.LoadOne(ctx, key, true)
		if err != nil {
			return nil, err
		}
		p.result = r.early.get(key, r.Visits.MemoryBytes/4, func() (*visit.Result, int64) {
			order := r.order(stored, p.url, verdict)
			order.KeepSitemap = true
			result := r.visitor.FetchWithRetries(ctx, order)
			defer r.visitor.Free(result)
			result.Transient = false
			return result, result.Bytes
		})
		outcome, read, links := p.result.Outcome, p.result.Content, p.result.Links
		if p.result.Unchanged {
			outcome, read, links = stored.Last.Outcome, stored.Last, stored.Links
		}
		switch {
		case read.Redirect != "" && len(p.keys) > r.Visits.MaxRedirects:
			p.failure = page.Outcome{Reason: page.RedirectLoop, Detail: "its redirects do not end"}
		case read.Redirect != "":
			p.url = read.Redirect
			continue
		case outcome.Reason.Failing() || outcome.Status/100 != 2:
			p.failure = outcome
		case p.result.Sitemap == nil:
			r.judge(p, within, read, links)
		}
		return p, nil
	}
}

// judge looks at the page that a start URL leads to.
func (r *run) judge(p *probe, within scope.Scope, read page.LastContent, links page.Links) {
	p.hasLinks = read.Canonical != "" && scope.Fetches(within.Check(read.Canonical))
	for link := range links.All() {
		if p.hasLinks {
			break
		}
		p.hasLinks = !link.NoFollow && scope.Fetches(within.Check(link.URL)) && !slices.Contains(p.keys, r.Visits.URLs.Key(link.URL))
	}
	var change string
	switch was := r.known.Origins[p.start]; {
	case r.AllowMassDelete:
		return
	case was.Sitemap:
		change = "it was a sitemap and now is none, like a maintenance page"
	case was.Direct && r.Protected && (!scope.Twins(p.start, p.url) || weburl.Path(p.url) != weburl.Path(p.start)):
		change = "it was a page and now redirects, as if the login no longer worked"
	case was.HadLinks && !p.hasLinks && r.Complete && r.FollowsLinks:
		change = "it had links and now has none, like a maintenance page"
	default:
		return
	}
	p.suspended = true
	p.failure = page.Outcome{
		Reason: page.HTTPError, Status: p.result.Outcome.Status,
		Detail: change + "; if that is meant, run once with mass deletion allowed",
	}
}

// checkReachable fails unless a start URL or configured sitemap works, so that
// an outage is not taken for the end of every page.
func (r *run) checkReachable(ctx context.Context) error {
	var problems []string
	for _, start := range r.Starts {
		p, err := r.probe(ctx, start)
		if err != nil || p.failure.Reason == "" {
			return err
		}
		problems = append(problems, p.problem())
	}
	for _, url := range r.Sitemaps {
		failure := r.walker().Check(ctx, url)
		if failure.Reason == "" {
			return nil
		}
		problems = append(problems, fmt.Sprintf("the sitemap %s could not be read: %s", url, failure.Detail))
	}
	return cmp.Or(ctx.Err(), unreachable(problems))
}

func (r *run) walker() *sitemaps.Walker {
	return &sitemaps.Walker{Visitor: r.visitor, Folder: r.Folder, MaxDepth: r.SitemapDepth, InScope: r.inScope.OnHost}
}

func unreachable(problems []string) error {
	return fmt.Errorf("%w: %s", ErrUnreachable, strings.Join(problems[:min(len(problems), 5)], "; "))
}

// noteOutcome records why a URL did not work, and leaves the rest of its record
// as it is. No sweep of this run takes it for reached.
func (r *run) noteOutcome(ctx context.Context, url string, o page.Outcome) error {
	o.Unreached = true
	edits, err := r.ledger.ReviseKeys(ctx, []string{r.Visits.URLs.Key(url)}, func(e *ledger.Edit) (bool, error) {
		p := &e.After
		p.Spell(url)
		p.Run, p.Met, p.Outcome = r.id.Number, time.Now().Unix(), o
		return true, nil
	})
	r.announce(edits)
	return err
}

// noteRefusal records at the start URLs that the login was refused.
func (r *run) noteRefusal(ctx context.Context, refusal *web.Refusal) error {
	o := page.Outcome{Reason: refusal.Reason, Detail: page.Line(refusal.Error(), 500)}
	if r.state.Phase != ledger.PhaseSitemaps || r.id.Kind != backend.KindCrawl { // their records are the crawl's to write
		r.locked(func() { r.state.Report.Count(&page.Page{Outcome: o}, r.id.Number) })
		return nil
	}
	for _, url := range r.Homes() {
		if err := r.noteOutcome(ctx, url, o); err != nil {
			return err
		}
	}
	return nil
}
