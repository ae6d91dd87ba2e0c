package engine

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/access"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/weburl"
)

// Deepest is the highest limit on the depth that a source can have.
const Deepest = unfollowed - 2

// unfollowed is the depth of a URL that was met on a path that the crawl does not
// follow. Any real path is shorter, and so reopens its task.
const unfollowed = math.MaxInt32

// localQueue has the tasks that are only recorded, which no host need wait for.
const localQueue = "-"

// A path is how far a URL is from a start URL.
type path struct{ depth, hops int }

// task returns the task for a URL in normal form.
func (r *run) task(url, foundOn string, via path) backend.Task {
	t := backend.Task{Key: r.Visits.URLs.Key(url), Queue: localQueue, Depth: via.depth, Hops: via.hops}
	if scope.Fetches(r.inScope.Check(url)) {
		t.Queue = weburl.Host(url)
		if r.Queues > 1 {
			t.Queue += "#" + strconv.Itoa(r.hashQueue(url, t.Key))
		}
	}
	if url == t.Key {
		url = ""
	}
	t.Payload = fmt.Appendf([]byte{ledger.PayloadFormat}, "%s\n%s", url, foundOn)
	return t
}

// hashQueue spreads a host's pages, unless it has a Crawl-delay or may have one.
func (r *run) hashQueue(url, key string) int {
	if _, known := r.visitor.Forbids(url); !known || r.visitor.CrawlDelay(url) > 0 {
		return 0
	}
	h := fnv.New32a()
	h.Write([]byte(key))
	return int(h.Sum32()>>1) % min(r.Queues, r.Visits.Pacer.Ruled(weburl.Host(url), r.Visits.Allowance).AtOnce)
}

// A job is a claimed task on its way through a worker and a commit.
type job struct {
	task         backend.Task
	queue        *heldQueue
	url, foundOn string
	// linked is the URL as the link spells it.
	linked string
	page   *page.Page

	// step is set by plan, with what the step needs.
	step    step
	verdict page.Outcome // of the scope
	order   visit.FetchRequest

	result *visit.Result
	// edit is nil if the record stays as it is.
	edit *ledger.Edit
	// retry keeps the task queued for delay.
	retry bool
	delay time.Duration
	// lost says that its queue has gone to another process.
	lost bool
}

// A step is what a worker is to do with a job.
type step int

const (
	stepPlan   step = iota
	stepRobots      // read the origin's robots.txt; the job is planned again after that
	stepReplay      // nothing: this run has visited the page, and its links are found again
	stepRecord      // take in a result that needs no request
	stepFetch
)

func newJob(t backend.Task, q *heldQueue, p *page.Page) *job {
	j := &job{task: t, queue: q, page: p}
	if len(t.Payload) > 0 {
		j.url, j.foundOn, _ = strings.Cut(string(t.Payload[1:]), "\n")
	}
	if j.url == "" {
		j.url = t.Key
	}
	if j.linked = j.url; p.Doc.Present && !p.Doc.Foreign {
		j.url = p.URL() // of several spellings, the one that is known to work
	}
	return j
}

// wanted returns what the scope and the metadata conditions say about a page.
func (r *run) wanted(p *page.Page, url string) page.Outcome {
	verdict := r.inScope.Check(url)
	if verdict.Reason != "" || len(r.Metadata.Include)+len(r.Metadata.Exclude) == 0 {
		return verdict
	}
	prefix := r.Policy.FieldPrefix
	fields := page.Summarize(p.Listings, !p.Listed()).Fields
	detail := r.Metadata.Refuses(func(name string) []string { return access.Values(fields, name, prefix) })
	switch {
	case detail == "":
		return verdict
	case !p.Listed() || r.state.Starts[p.Key]:
		return page.Outcome{Reason: page.FollowOnly, Detail: detail}
	}
	return page.Outcome{Reason: page.Excluded, Detail: detail}
}

// order returns the request for a page.
func (r *run) order(p *page.Page, url string, verdict page.Outcome) visit.FetchRequest {
	o := visit.FetchRequest{URL: url, SkipByDate: r.SkipByDate}
	if !r.rules.Stale(p, verdict.Reason == page.FollowOnly) {
		o.Known = &p.Last
	}
	if r.TypeFromField {
		for _, ext := range page.Summarize(p.Listings, r.Policy.PassOn).Fields.Texts("mes:extension") {
			o.MediaType = extract.TypeByExtension("." + strings.TrimPrefix(strings.TrimSpace(ext), "."))
		}
	}
	return o
}

// planJob decides a job's step, without a request.
func (r *run) planJob(j *job) {
	p := j.page
	rewritten := p.Doc.Dirty && p.Outcome.Reason == page.Indexed // and interrupted at it
	if r.id.Kind == backend.KindCrawl && p.Reached(r.id.Number) && !p.Redo && !rewritten {
		j.step = stepReplay
		return
	}
	j.verdict = r.wanted(p, j.url)
	outcome, known := r.obstacle(j)
	if !known {
		j.step = stepRobots
		return
	}
	j.step, j.order = stepRecord, r.order(p, j.url, j.verdict)
	if outcome.Reason == "" {
		j.result = r.early.take(p.Key)
		if early := j.result; early != nil && (early.Unchanged && j.order.Known == nil || j.order.MediaType != "" || early.Sitemap != nil) {
			early.Sitemap.Close()
			j.result = nil
		}
		if j.result == nil && r.resting(j) {
			j.result = &visit.Result{FetchResult: page.FetchResult{Unchanged: true}}
			return
		}
		outcome = r.spend(j)
	}
	if outcome.Reason != "" {
		j.result = &visit.Result{FetchResult: page.FetchResult{Outcome: outcome}}
	} else if j.result == nil {
		j.step = stepFetch
	}
}

// obstacle returns what keeps a page from being fetched. known is false if that
// takes robots.txt.
func (r *run) obstacle(j *job) (o page.Outcome, known bool) {
	switch t := j.task; {
	case !scope.Fetches(j.verdict), r.id.Kind == backend.KindPurge && j.verdict.Reason != "":
		return j.verdict, true
	case t.Hops > r.Visits.MaxRedirects:
		o = page.Outcome{Reason: page.RedirectLoop, Detail: fmt.Sprintf("only a chain of more than %d redirects leads to it", r.Visits.MaxRedirects)}
	case t.Depth == unfollowed:
		o = page.Outcome{Reason: page.NoFollow, Detail: "only links that are marked nofollow lead to it"}
	case t.Depth > r.MaxDepth:
		o = page.Outcome{Reason: page.TooDeep, Detail: fmt.Sprintf("it is more than %d links from a start URL", r.MaxDepth)}
	case r.isLate(j.url):
		o = postponed
	case r.state.Suspended[t.Key]:
		o = page.Outcome{Reason: page.HTTPError, Detail: "it is or leads to what looks like a maintenance page"}
	case len(r.state.Suspended) > 0 && r.state.Suspended[weburl.Origin(j.url)]:
		o = page.Outcome{Reason: page.HTTPError, Detail: "the start URL on its host looks like a maintenance page"}
	default:
		return r.visitor.Forbids(j.url)
	}
	o.Unreached = true
	return o, true
}

// resting reports whether the sitemaps say that a page needs no request.
func (r *run) resting(j *job) bool {
	return r.id.Kind == backend.KindCrawl && j.order.Known != nil &&
		r.rules.FreshBySitemap(j.page, time.Now(), r.SkipByDate || !r.FollowsLinks)
}

func (r *run) outOfTime() bool {
	return r.MaxTime > 0 && r.state.Report.Duration+time.Since(r.began) >= r.MaxTime
}

// spend takes a page from the budget. Retries, and the pages that a counted one
// redirects to, are free.
func (r *run) spend(j *job) (o page.Outcome) {
	if r.outOfTime() {
		return page.Outcome{Reason: page.Budget, Detail: fmt.Sprintf("the run had used up its %v", r.MaxTime)}
	}
	if r.MaxPages == 0 || r.id.Kind == backend.KindPurge || j.task.Attempts > 0 || j.task.Hops > 0 || j.page.Redo {
		return o
	}
	spent := false
	if r.member != nil {
		spent = r.member.spend()
	} else {
		r.locked(func() {
			if spent = r.state.Pages < r.MaxPages; spent {
				r.state.Pages++
			}
		})
	}
	if !spent {
		o = page.Outcome{Reason: page.Budget, Detail: fmt.Sprintf("the run had used up its %d pages", r.MaxPages)}
	}
	return o
}

// do is a worker's part of a job.
func (r *run) do(ctx context.Context, j *job) {
	if j.step == stepFetch {
		j.result = r.visitor.Page(ctx, j.order)
		if r.id.Kind == backend.KindPurge {
			r.bounce(ctx, j)
		} else if j.result.Outcome.Reason == page.Gone && j.linked != j.url && r.wanted(j.page, j.linked) == j.verdict {
			j.url, j.order = j.linked, visit.FetchRequest{URL: j.linked, MediaType: j.order.MediaType} // it may have been renamed
			j.result = r.visitor.FetchWithRetries(ctx, j.order)
		}
		if j.delay, j.retry = r.visitor.Delay(&j.result.FetchResult, j.task.Attempts+1); j.retry {
			r.Log.Debug("retry", "url", j.url, "reason", j.result.Outcome.Reason, "detail", j.result.Outcome.Detail, "delay", j.delay)
			return
		}
	}
	r.decide(j)
}

// decide sets a job's edit from its record and its result.
func (r *run) decide(j *job) {
	p, e := j.page, &ledger.Edit{Before: j.page, After: *j.page}
	switch {
	case r.id.Kind == backend.KindPurge:
		j.edit = r.decidePurge(j)
		return
	case j.step == stepReplay && j.task.Depth >= p.Depth:
		j.edit = nil
		return
	case j.step != stepReplay:
		v := page.Visit{Now: time.Now()}
		if j.verdict.Reason == page.FollowOnly {
			v.FollowOnly = j.verdict
		}
		e.After.Spell(j.url)
		e.After, e.Write = r.rules.Decide(e.After, &j.result.FetchResult, v)
		if e.After.Outcome.Reason == page.Indexed {
			e.After.Held = false
		}
	}
	if e.After.FoundOn = j.foundOn; j.task.Depth != unfollowed {
		e.After.Depth = j.task.Depth
	}
	j.edit = e
}

// found returns the tasks for what a visited page leads to, without those that
// the frontier is known to have.
func (r *run) found(p *page.Page, from backend.Task) (tasks []backend.Task) {
	if r.id.Kind == backend.KindPurge || !p.Follows() {
		return nil
	}
	add := func(url string, via path) {
		key := r.Visits.URLs.Key(url)
		best, ok := r.queued.Get(key)
		if ok && best.depth <= via.depth && best.hops <= via.hops {
			return
		} else if !ok {
			best = via
		}
		r.queued.Put(key, path{min(best.depth, via.depth), min(best.hops, via.hops)})
		tasks = append(tasks, r.task(url, p.URL(), via))
	}
	hop := path{from.Depth, from.Hops + 1}
	if hop.hops > r.Visits.MaxRedirects {
		hop.depth = unfollowed
	}
	if p.Last.Redirect != "" {
		add(p.Last.Redirect, hop)
	}
	if !r.FollowsLinks {
		return tasks
	}
	if p.Last.Canonical != "" {
		add(p.Last.Canonical, hop)
	}
	for link := range p.Links.All() {
		if link.NoFollow {
			add(link.URL, path{unfollowed, r.Visits.MaxRedirects})
		} else {
			add(link.URL, path{from.Depth + 1, 0})
		}
	}
	return tasks
}
