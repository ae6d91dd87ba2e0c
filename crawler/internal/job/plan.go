package job

import (
	"fmt"
	"time"

	"github.com/spinne/spinne/crawler/internal/coordinator"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/progress"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/internal/weburl"
)

// A Planner chooses steps, and charges the run's budget for them. It is for one goroutine.
type Planner struct {
	Run         int64
	Suspects    *Suspects
	Source      *source.Settings
	Mode        Mode
	Visitor     *visit.Visitor
	ProbeCache  *visit.Cache
	Progress    *progress.Progress
	Coordinator coordinator.Coordinator

	// reread has the origins whose robots.txt has been asked for a second time.
	reread map[string]bool
}

// facts is what a plan depends on, besides the task and the policy.
type facts struct {
	now time.Time
	// robots is [visit.Visitor.Forbids].
	robots func(url string) (o page.Outcome, known bool)
	// cached is the page's answer from trying the start URLs, or the one that settling has
	// accepted, or nil.
	cached *visit.Result
}

// Plan chooses the step for a task, without a request.
func (p *Planner) Plan(c Claimed) Planned {
	f := facts{now: time.Now(), robots: p.Visitor.Forbids, cached: p.ProbeCache.Peek(c.Page.Key)}
	due := c.Page.Doubt.Due(p.Run)
	if due {
		f.cached = p.secondLook(c)
	}
	planned := p.Mode.plan(c, f)
	if planned.Step == Replay || planned.Step == ReadRobots || planned.Step == Record {
		return planned
	}
	if f.cached != nil {
		p.ProbeCache.Forget(c.Page.Key)
	}
	switch {
	case planned.Step == Skip, planned.Step == UseCached && due:
	case p.outOfTime():
		return p.expired(planned)
	case p.Source.MaxPages > 0 && !due && p.Mode.takesPage(c) && !p.Coordinator.TakePage():
		return planned.without(page.Outcome{Reason: page.Budget, Detail: fmt.Sprintf("the run had used up its %d pages", p.Source.MaxPages)})
	}
	return planned
}

// secondLook prepares the visit that settling has asked for. It returns the first
// answer, if that is accepted and at hand.
func (p *Planner) secondLook(c Claimed) *visit.Result {
	doubt, origin := &c.Page.Doubt, weburl.Origin(c.URL)
	if doubt.Ends == page.RobotsDisallowed && !p.reread[origin] {
		if p.reread == nil {
			p.reread = map[string]bool{}
		}
		p.reread[origin] = true
		p.Visitor.ForgetRobots(c.URL)
	}
	if first := p.Suspects.take(c.Page); doubt.Stage == page.Accepted {
		return first
	}
	return nil
}

// Expire withdraws a plan that has waited for its host until the run's time was up.
func (p *Planner) Expire(planned Planned) Planned {
	if planned.Step != Fetch || !p.outOfTime() {
		return planned
	}
	return p.expired(planned)
}

func (p *Planner) expired(planned Planned) Planned {
	return planned.without(page.Outcome{Reason: page.Budget, Detail: fmt.Sprintf("the run had used up its %v", p.Source.MaxTime)})
}

func (p *Planner) outOfTime() bool {
	return p.Source.MaxTime > 0 && p.Progress.Elapsed() >= p.Source.MaxTime
}

// without returns the plan to record an outcome, with no request.
func (p Planned) without(o page.Outcome) Planned {
	p.Step, p.Result = Record, &visit.Result{FetchResult: page.FetchResult{Outcome: o}}
	return p
}

// planVisit chooses the step for a page that the run has yet to visit.
func planVisit(policy *source.Policy, c Claimed, f facts) Planned {
	p := Planned{Claimed: c, Verdict: policy.Verdict(c.Page, c.URL)}
	if !scope.Fetches(p.Verdict) {
		return p.without(p.Verdict)
	}
	if doubt := &c.Page.Doubt; doubt.Due(policy.Run.Number) && doubt.Stage == page.Rejected {
		return p.without(doubt.Look.Outcome(c.Page.Outcome.Status))
	}
	if o := obstacle(policy, c); o.Reason != "" {
		o.Unreached = true
		return p.without(o)
	}
	forbidden, known := f.robots(c.URL)
	if !known {
		p.Step = ReadRobots
		return p
	}
	if forbidden.Reason != "" {
		return p.without(forbidden)
	}
	p.Step, p.Request = Fetch, policy.Request(c.Page, c.URL, p.Verdict)
	if answers(f.cached, c.Page, p.Request) {
		p.Step, p.Result = UseCached, f.cached
	}
	return p
}

// answers reports whether a cached result, which may be nil, serves for a request.
func answers(cached *visit.Result, p *page.Page, req visit.FetchRequest) bool {
	if cached == nil || cached.Sitemap != nil || req.MediaType != "" {
		return false
	}
	if cached.NeedsTarget(p) {
		return false
	}
	return !cached.Unchanged || req.Known != nil
}

// obstacle returns what keeps the run from following the path to a page in scope.
func obstacle(policy *source.Policy, c Claimed) page.Outcome {
	s, state := policy.Source, &policy.State
	switch t := c.Task; {
	case t.Hops > s.Visits.MaxRedirects:
		return page.Outcome{Reason: page.RedirectLoop, Detail: fmt.Sprintf("only a chain of more than %d redirects leads to it", s.Visits.MaxRedirects)}
	case t.Depth == source.Unfollowed:
		return page.Outcome{Reason: page.NoFollow, Detail: "only links that are marked nofollow lead to it"}
	case t.Depth > s.MaxDepth:
		return page.Outcome{Reason: page.TooDeep, Detail: fmt.Sprintf("it is more than %d links from a start URL", s.MaxDepth)}
	case len(state.Deferred) > 0 && state.Deferred[weburl.Origin(c.URL)]:
		return page.DeferredOutcome
	case state.Suspended[t.Key]:
		return page.Outcome{Reason: page.HTTPError, Detail: "it is or leads to what looks like a maintenance page"}
	case len(state.Suspended) > 0 && state.Suspended[weburl.Origin(c.URL)]:
		return page.Outcome{Reason: page.HTTPError, Detail: "the start URL on its host looks like a maintenance page"}
	}
	return page.Outcome{}
}
