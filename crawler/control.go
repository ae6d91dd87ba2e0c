package crawler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spinne/spinne/crawler/backend"
)

// A Background is a run that [Crawler.Start] has begun. Its methods may be called
// concurrently, but Pause and Stop not from a hook or observer of the run.
type Background struct {
	crawler *Crawler
	done    chan struct{}
	report  *Report
	err     error

	mu sync.Mutex
	// want is nil, [ErrPause] or [ErrStop], and changed signals a new one.
	want    error
	changed chan struct{}
	// interrupt ends the part that is at work, and resting is closed once it has.
	interrupt context.CancelCauseFunc
	resting   chan struct{}
}

// Start is like [Crawler.Run], in the background. When ctx ends the run is
// interrupted, and a later one resumes it.
func (c *Crawler) Start(ctx context.Context, options ...RunOption) *Background {
	b := &Background{crawler: c, done: make(chan struct{}), changed: make(chan struct{}, 1), resting: make(chan struct{})}
	part, interrupt := context.WithCancelCause(ctx)
	b.interrupt = interrupt
	go func() {
		defer close(b.done)
		for part != nil {
			b.report, b.err = c.Run(part, options...)
			paused := b.report.Number
			options = append(slices.Clip(options), func(o *runOptions) { o.Resumes = paused })
			part = b.rest(ctx, part)
		}
	}()
	return b
}

// rest waits while the run is paused. It returns the context of the next part, or
// nil at the end.
func (b *Background) rest(ctx, part context.Context) context.Context {
	b.mu.Lock()
	defer b.mu.Unlock()
	if part.Err() == nil && b.want == nil && errors.Is(b.err, ErrPause) { // by another process
		b.want = ErrPause
	}
	b.interrupt(nil)
	close(b.resting)
	if !errors.Is(b.err, ErrPause) {
		return nil
	}
	for errors.Is(b.want, ErrPause) && ctx.Err() == nil {
		b.mu.Unlock()
		lifted := b.awaitChange(ctx)
		if b.mu.Lock(); lifted && errors.Is(b.want, ErrPause) {
			b.want = nil
		}
	}
	switch {
	case errors.Is(b.want, ErrStop) && !b.report.DryRun:
		b.err = errors.Join(ErrStop, b.crawler.Halt(context.WithoutCancel(ctx), KindCrawl, ErrStop))
	case errors.Is(b.want, ErrStop):
		b.err = ErrStop
	case ctx.Err() == nil:
		ctx, b.interrupt = context.WithCancelCause(ctx)
		b.resting = make(chan struct{})
		return ctx
	}
	return nil
}

// awaitChange waits for a new wish, or until another process has lifted the pause.
func (b *Background) awaitChange(ctx context.Context) (lifted bool) {
	var look <-chan time.Time
	if b.crawler.engine.Shared.Load() && b.report.Number != 0 && !b.report.DryRun {
		look = time.After(time.Second)
	}
	select {
	case <-b.changed:
	case <-ctx.Done():
	case <-look:
		s, _, err := b.crawler.source.Reader().State(ctx)
		state := s.Runs[backend.KindCrawl]
		return err == nil && (!state.Paused || state.Report.Number != b.report.Number)
	}
	return false
}

// ask sets what is wanted, unless the run was stopped.
func (b *Background) ask(want error) (resting <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !errors.Is(b.want, ErrStop) {
		if b.want = want; want != nil {
			b.interrupt(want)
		}
	}
	select {
	case b.changed <- struct{}{}:
	default:
	}
	return b.resting
}

// Pause returns once the run makes no requests and holds no connections.
func (b *Background) Pause() { <-b.ask(ErrPause) }

// Resume lets a paused run go on where it was.
func (b *Background) Resume() { b.ask(nil) }

// Stop ends the run for good, and returns once it has ended. It deletes nothing
// more, and the next run is a full one.
func (b *Background) Stop() {
	b.ask(ErrStop)
	<-b.done
}

// Done is closed when the run has ended. A pause does not end it.
func (b *Background) Done() <-chan struct{} { return b.done }

// Wait waits for the end of the run, and returns as [Crawler.Run] does.
func (b *Background) Wait() (*Report, error) {
	<-b.done
	return b.report, b.err
}

// Progress returns how far the run has come, also while it is paused.
func (b *Background) Progress(ctx context.Context) (Progress, error) {
	select {
	case <-b.done:
		return Progress{Counts: b.report.Counts}, nil
	default:
	}
	p, _, err := b.crawler.Progress(ctx, KindCrawl)
	return p, err
}

// Halt pauses or stops a run that is interrupted, as if cause, which is
// [ErrPause] or [ErrStop], had ended it. It does nothing if there is no such run,
// and fails with [ErrBusy] if that is under way. In a cluster it also halts a run
// that is under way, in all processes, which notice within a second.
func (c *Crawler) Halt(ctx context.Context, kind Kind, cause error) error {
	if !errors.Is(cause, ErrPause) && !errors.Is(cause, ErrStop) {
		return fmt.Errorf("the cause of a halt is ErrPause or ErrStop, not %q", fmt.Sprint(cause))
	}
	return c.engine.Halt(ctx, backend.Kind(kind), cause)
}

// Progress is a look at a run that has not ended.
type Progress struct {
	// Counts are provisional, and leave out what a killed process did.
	Counts
	Tasks Tasks
	// Working says that this Crawler is at work on the run. Otherwise the run is
	// interrupted, or in other hands, and Counts are as last saved.
	Working bool
	// Processes counts those at work on it, in a cluster. Otherwise it is 0.
	Processes int
	// Paused says that [ErrPause] interrupted it, and Full that it is a full run.
	Paused, Full bool
}

// Tasks counts the URLs in scope that a run has found so far.
type Tasks struct {
	// Pending ones are queued, waiting for a retry, or being visited.
	Pending int
	Done    int
}

// Progress returns how far the source's run of the given kind has come. ok is
// false if there is none.
func (c *Crawler) Progress(ctx context.Context, kind Kind) (p Progress, ok bool, err error) {
	seen, ok, err := c.engine.Progress(ctx, backend.Kind(kind))
	return Progress{
		Counts: reportOf(&seen.Report).Counts, Tasks: Tasks{Pending: seen.Tasks.Pending, Done: seen.Tasks.Done}, Full: len(seen.Report.Full) > 0,
		Working: seen.Working, Processes: seen.Processes, Paused: seen.Paused,
	}, ok, err
}

// Times says when a source's runs took place. An interrupted run counts once it
// has ended or failed. Zero means never.
type Times struct {
	// First is the start of the first run or purge.
	First time.Time `json:"first,omitzero"`
	// Crawl is the last run, full or not; Full the last full one.
	Crawl Period `json:"crawl,omitzero"`
	Full  Period `json:"full,omitzero"`
	Purge Period `json:"purge,omitzero"`
	// Sound is the end of the last run that was sound and held nothing.
	Sound time.Time `json:"sound,omitzero"`
	// Stopped is when a run or purge was last ended by [ErrStop].
	Stopped time.Time `json:"stopped,omitzero"`
	// LoginFailed says that the last run or purge ended with [ErrLoginFailed].
	LoginFailed bool `json:"login_failed,omitempty"`
}

// A Period is the start and the end of a run.
type Period struct {
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
}

// Times returns when the source's runs took place, in any process.
func (c *Crawler) Times(ctx context.Context) (Times, error) {
	known, _, err := c.source.Reader().State(ctx)
	t := known.Times
	return Times{
		First: t.First, Crawl: Period(t.Crawl), Full: Period(t.Full), Purge: Period(t.Purge),
		Sound: t.Sound, Stopped: t.Stopped, LoginFailed: t.LoginFailed,
	}, err
}
