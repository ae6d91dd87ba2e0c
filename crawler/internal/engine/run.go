package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/access"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/recent"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// A run is one call of Run or Purge.
type run struct {
	*Source
	Options
	id       backend.RunID
	frontier backend.Frontier
	ledger   *ledger.Ledger
	visitor  *visit.Visitor
	// lease is how long leases last. member is nil unless the storage is shared.
	lease  time.Duration
	member *member

	// These change only between phases, while no worker runs.
	known   ledger.State
	inScope scope.Scope
	rules   page.Rules

	early earlyVisits
	// knocking counts the requests for the robots.txt of late origins.
	knocking sync.WaitGroup
	// queued has the best path by which each recent key went to the frontier.
	queued *recent.Map[path]

	mu    sync.Mutex
	state ledger.RunState
	began time.Time
}

// newRun returns a run that works on the given storage and index. The context it
// returns also ends when a login is refused for good; finish frees the connections.
func (c *Source) newRun(ctx context.Context, kind backend.Kind, storage backend.Storage, indexer index.Indexer) (_ context.Context, r *run, finish func()) {
	ctx, abort := context.WithCancelCause(ctx)
	settings := c.Visits
	settings.Abort = abort
	r = &run{
		Source:   c,
		id:       backend.RunID{Source: c.Name, Kind: kind},
		frontier: storage,
		ledger:   &ledger.Ledger{Source: c.Name, Store: storage, Indexer: indexer},
		visitor:  visit.New(settings),
		began:    time.Now(),
		lease:    leaseTTL,
		queued:   recent.New[path](1 << 16),
	}
	done := c.Use()
	return ctx, r, func() {
		abort(nil)
		r.knocking.Wait()
		r.early.close()
		done()
	}
}

// Perform does one run or purge, or resumes it. It always returns a report.
func (c *Source) Perform(ctx context.Context, kind backend.Kind, o Options) (result *ledger.Report, err error) {
	report := c.blankReport(kind, o.Dry)
	storage, indexer := c.Storage, c.Indexer
	if o.Dry {
		storage, indexer, err = ledger.DryRunCopy(ctx, c.Name, storage, indexer)
	}
	var lock backend.Lock
	if err == nil {
		lock, err = storage.Lock(ctx, c.Name, kind)
	}
	if err != nil {
		return &report, fail(ctx, &report, err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	ctx, traced := c.Trace(ctx, kind)
	defer func() { traced(result) }()
	work, r, finish := c.newRun(ctx, kind, storage, indexer)
	defer finish()
	r.Options, r.state.Report, r.visitor.Trial = o, report, o.Dry || kind == backend.KindPurge
	if lock.Lease > 0 {
		r.lease, r.member = lock.Lease, newMember(r)
		c.Shared.Store(true)
		c.slot(kind).CompareAndSwap(nil, r)
		defer c.slot(kind).CompareAndSwap(r, nil)
		return r.member.share(ctx, work)
	}
	if err = r.begin(work); err == nil {
		c.slot(kind).CompareAndSwap(nil, r)
		defer c.slot(kind).CompareAndSwap(r, nil)
		err = r.work(work)
	}
	if err != nil && ctx.Err() == nil && work.Err() != nil {
		err = context.Cause(work)
	}
	return r.conclude(ctx, err)
}

func (c *Source) blankReport(kind backend.Kind, dry bool) ledger.Report {
	return ledger.Report{Source: c.Name, Kind: kind, DryRun: dry, Started: time.Now(), Counts: ledger.Counts{Reasons: map[page.Reason]int{}}}
}

// fail records the error that ended a run, and returns it.
func fail(ctx context.Context, report *ledger.Report, err error) error {
	report.Status = ledger.Failed
	if ctx.Err() != nil {
		report.Status = ledger.Interrupted
		if err = context.Cause(ctx); !errors.Is(err, ctx.Err()) {
			err = fmt.Errorf("%w (%w)", err, ctx.Err())
		}
		if errors.Is(err, ErrStop) {
			report.Problems = append(slices.Clone(report.Problems), ErrStop.Error())
		}
		return err
	}
	report.Problems = append(slices.Clone(report.Problems), page.Line(err.Error(), 2000))
	return err
}

// begin takes up the unfinished run, or starts a new one.
func (r *run) begin(ctx context.Context) error {
	agrees, err := r.indexAgrees(ctx)
	if err != nil {
		return err
	}
	var state ledger.RunState
	known, err := r.ledger.UpdateState(ctx, func(s *ledger.State) { state = r.choose(s, agrees) })
	if err != nil {
		return err
	}
	r.locked(func() { r.state = state })
	r.id.Number, r.ledger.Run = state.Report.Number, state.Report.Number
	r.adopt(ctx, known)
	r.Log.Info("run begins", "kind", r.id.Kind, "run", r.id.Number, "resumed", state.Report.Resumed, "full", state.Report.Full)
	if err := r.tidy(ctx, known); err != nil || !known.Reconcile || r.id.Kind != backend.KindCrawl {
		return err
	}
	if err := r.ledger.Reconcile(ctx, known.Epoch, r.Hook != nil); err != nil {
		return err
	}
	return r.checkpoint(ctx, func(s *ledger.State) { s.Reconcile = false })
}

// indexAgrees compares the index with the records, if this is a crawl.
func (r *run) indexAgrees(ctx context.Context) (bool, error) {
	if r.id.Kind != backend.KindCrawl {
		return true, nil
	}
	if agrees, err := r.ledger.Agrees(ctx); agrees || err != nil {
		return agrees, err
	}
	return r.ledger.Agrees(ctx) // a purge may have deleted between its two looks
}

// choose returns the run to work on, and enters it in s.
func (r *run) choose(s *ledger.State, indexAgrees bool) ledger.RunState {
	kind, settings := r.id.Kind, r.Fingerprint
	unfinished, ok := s.Runs[kind]
	var reasons []string
	if kind == backend.KindCrawl {
		reasons = settings.Changes(s.Settings)
		if !indexAgrees && !s.Reconcile {
			reasons, s.Reconcile = append(reasons, "the index and the state no longer belong together"), true
		}
		if r.Full && len(unfinished.Report.Full) == 0 || r.Full && len(reasons) > 0 {
			reasons = append(reasons, "it was asked for")
		}
	}
	// In a cluster, the process that read the sitemaps may only be stalled.
	resumable := ok && unfinished.Plan == r.Plan && !r.Dry && (r.member == nil || unfinished.Phase != ledger.PhaseSitemaps)
	if resumable && len(reasons) == 0 {
		unfinished.Report.Resumed, unfinished.Paused = true, false
		s.Runs[kind] = unfinished
		return unfinished
	}
	s.End(kind)
	s.LastRun++
	state := ledger.RunState{Phase: ledger.PhaseSitemaps, Plan: r.Plan, Report: r.blankReport(kind, r.Dry)}
	state.Report.Number = s.LastRun
	if kind == backend.KindCrawl {
		if settings.Scope != s.Settings.Scope { // links may have left the scope
			for url, o := range s.Origins {
				o.HadLinks = false
				s.Origins[url] = o
			}
		}
		s.ExtractionEpoch = s.ExtractionEpochFor(settings)
		s.Settings = settings
		if s.NeedFull(reasons...); len(s.FullBecause) > 0 {
			s.Epoch++
			state.Report.Full = slices.Clone(s.FullBecause)
		}
	}
	s.Runs[kind] = state
	return state
}

// tidy discards the frontiers of runs that have ended.
func (r *run) tidy(ctx context.Context, s ledger.State) error {
	if len(s.Ended) == 0 {
		return nil
	}
	for _, id := range s.Ended {
		if err := r.frontier.Discard(ctx, id); err != nil {
			return err
		}
	}
	_, err := r.ledger.UpdateState(ctx, func(now *ledger.State) {
		now.Ended = slices.DeleteFunc(now.Ended, func(id backend.RunID) bool { return slices.Contains(s.Ended, id) })
	})
	return err
}

// adopt derives the scope and the rules from what is known about the source.
func (r *run) adopt(ctx context.Context, known ledger.State) {
	r.known, r.inScope = known, r.ScopeWith(known.Origins)
	r.visitor.CarriesACLs.Store(known.Carried.Any)
	policy, sitemaps := r.Policy, access.Sitemaps{Carried: known.Carried, Incomplete: r.state.Incomplete}
	if decide := r.DecideACL; decide != nil {
		policy.Func = func(url string, fields field.List, proposed acl.ACL) (acl.ACL, error) {
			return decide(ctx, url, fields, proposed)
		}
	}
	r.rules = page.Rules{
		Source: r.Name, Run: r.id.Number, Epoch: known.Epoch, ExtractionEpoch: known.ExtractionEpochFor(r.Fingerprint),
		Mappings: r.Mappings, PassOn: policy.PassOn, FieldPrefix: policy.FieldPrefix, SkipByDate: r.SkipByDate, NeedsFields: policy.NeedsFields(),
		ACL:    func(p *page.Page, extracted field.List) (acl.ACL, error) { return policy.ACL(p, extracted, sitemaps) },
		Visits: func(url string) bool { return scope.Fetches(r.inScope.Check(url)) },
	}
	if r.Hook != nil {
		r.rules.Hook = func(doc *index.Document) page.Outcome { return r.Hook(ctx, doc) }
	}
}

// work takes the run through its phases.
func (r *run) work(ctx context.Context) error {
	err := r.prepare(ctx)
	for err == nil && r.state.Phase == ledger.PhasePages {
		if err = r.drain(ctx); err == nil {
			err = r.close(ctx)
		}
	}
	if err != nil {
		return err
	}
	return r.sweepUp(ctx)
}

// prepare does what comes before the visits.
func (r *run) prepare(ctx context.Context) error {
	if err := r.checkFrontier(ctx); err != nil {
		return err
	}
	switch {
	case r.state.Phase == ledger.PhaseSitemaps && r.id.Kind == backend.KindCrawl:
		return r.open(ctx)
	case r.state.Phase == ledger.PhaseSitemaps:
		return r.openPurge(ctx)
	case r.state.Phase == ledger.PhasePages:
		// The site may have gone into maintenance since, and its ACLs have changed.
		if err := r.checkReachable(ctx); err != nil || r.id.Kind != backend.KindCrawl || !r.known.Carried.Any {
			return err
		}
		return r.open(ctx)
	}
	return nil
}

// checkFrontier makes sure that the run goes by no tasks but its own. A frontier
// that is apart from the store may have been lost, or have outlived it.
func (r *run) checkFrontier(ctx context.Context) error {
	switch {
	case r.state.Phase == ledger.PhasePages:
		stats, err := r.frontier.Stats(ctx, r.id)
		if err == nil && stats == (backend.Stats{}) { // it would pass for drained
			r.locked(func() { r.state.Phase = ledger.PhaseSitemaps })
		}
		return err
	case r.state.Phase == ledger.PhaseSitemaps && r.member == nil: // a stalled process would discard its successor's
		return r.frontier.Discard(ctx, r.id)
	}
	return nil
}

// close follows a drained frontier. It ends the visits, unless settling asks for more.
func (r *run) close(ctx context.Context) error {
	if len(r.state.Late) > 0 {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
	}
	if r.id.Kind == backend.KindCrawl {
		if more, err := r.settle(ctx); more || err != nil {
			return err
		}
	}
	return r.enter(ctx, ledger.PhaseSweep)
}

// enter saves that the run has come to a phase.
func (r *run) enter(ctx context.Context, next ledger.Phase) error {
	r.locked(func() { r.state.Phase = next })
	return r.checkpoint(ctx, func(*ledger.State) {})
}

func (r *run) locked(fn func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fn()
}

// snapshot returns the run's state as of now.
func (r *run) snapshot() ledger.RunState {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.state
	s.Report.Reasons = maps.Clone(s.Report.Reasons)
	s.Report.Requests += int(r.visitor.Requests.Load())
	s.Report.Duration += time.Since(r.began)
	return s
}

// checkpoint saves the run's state, together with a change to the source's.
func (r *run) checkpoint(ctx context.Context, change func(*ledger.State)) error {
	state := r.snapshot()
	_, err := r.ledger.UpdateState(ctx, func(s *ledger.State) {
		s.Runs[r.id.Kind] = state
		change(s)
	})
	return err
}

// maxMessages is the number of problems, and of warnings, that a report spells out.
const maxMessages = 50

func appendMessage(list []string, message string) []string {
	switch message = page.Line(message, 1000); {
	case slices.Contains(list, message) || len(list) > maxMessages:
		return list
	case len(list) == maxMessages:
		message = "and more"
	}
	return append(slices.Clip(list), message)
}

// problem records why the run is unsound, or holds deletions.
func (r *run) problem(format string, args ...any) {
	r.locked(func() { r.state.Report.Problems = appendMessage(r.state.Report.Problems, fmt.Sprintf(format, args...)) })
}

func (r *run) warn(format string, args ...any) {
	r.locked(func() { r.state.Report.Warnings = appendMessage(r.state.Report.Warnings, fmt.Sprintf(format, args...)) })
}
