package engine

import (
	"context"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/job"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
)

// A mode is what a crawl or a purge does in each phase.
type mode interface {
	// indexAgrees reports whether the index holds what the records say.
	indexAgrees(ctx context.Context) (bool, error)
	// chooseRun returns the run to work on, and enters it in s.
	chooseRun(s *ledger.State, want wish) ledger.RunState
	// reconcile matches the records with the index, if chooseRun has asked for that.
	reconcile(ctx context.Context) error
	// open queues the first tasks. resume takes its place if they are there.
	open(ctx context.Context) error
	resume(ctx context.Context) error
	visits() job.Mode
	// settle reports whether it has queued more tasks.
	settle(ctx context.Context) (more bool, err error)
	sweep(ctx context.Context) error
}

func modeOf(kind backend.Kind, p *parts) mode {
	if kind == backend.KindPurge {
		return purge{p}
	}
	return crawl{p}
}

// A crawl finds pages, and brings their documents up to date.
type crawl struct{ parts *parts }

func (m crawl) indexAgrees(ctx context.Context) (bool, error) {
	if agrees, err := m.parts.ledger.Agrees(ctx); agrees || err != nil {
		return agrees, err
	}
	return m.parts.ledger.Agrees(ctx) // a purge may have deleted between its two looks
}

func (crawl) chooseRun(s *ledger.State, want wish) ledger.RunState { return chooseCrawl(s, want) }

func (m crawl) reconcile(ctx context.Context) error {
	p := m.parts
	if !p.policy.Known.Reconcile {
		return nil
	}
	if err := p.ledger.Reconcile(ctx, p.policy.Known.Epoch, p.source.Hook != nil); err != nil {
		return err
	}
	return p.progress.Checkpoint(ctx, func(s *ledger.State) { s.Reconcile = false })
}

func (m crawl) open(ctx context.Context) error {
	known, err := m.parts.seeder().Open(ctx)
	m.parts.rebuildPolicy(ctx, known)
	return err
}

// resume reads the sitemaps again if they carry ACLs, which may have changed.
func (m crawl) resume(ctx context.Context) error {
	if !m.parts.policy.Known.Carried.Any {
		return nil
	}
	return m.open(ctx)
}

func (m crawl) visits() job.Mode { return job.NewCrawl(m.parts.policy, m.parts.suspects) }

func (m crawl) settle(ctx context.Context) (bool, error) {
	if len(m.parts.policy.State.Deferred) > 0 {
		known, err := m.parts.seeder().CatchUp(ctx)
		if err != nil {
			return false, err
		}
		m.parts.rebuildPolicy(ctx, known)
	}
	return m.parts.settler().Settle(ctx)
}

func (m crawl) sweep(ctx context.Context) error { return m.parts.sweeper().Crawl(ctx) }

// A purge rechecks the pages that have documents.
type purge struct{ parts *parts }

func (purge) indexAgrees(context.Context) (bool, error) { return true, nil }

func (purge) chooseRun(s *ledger.State, want wish) ledger.RunState { return chooseRun(s, want) }

func (purge) reconcile(context.Context) error { return nil }

func (m purge) open(ctx context.Context) error {
	p := m.parts
	if err := p.prober().CheckReachable(ctx); err != nil {
		return err
	}
	err := p.ledger.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
		var tasks []backend.Task
		for _, pg := range pages {
			if pg.Doc.Present {
				task := p.policy.Task(pg.URL(), pg.FoundOn, source.Path{})
				task.Key = pg.Key // also if the rules for keys have changed since
				tasks = append(tasks, task)
			}
		}
		return p.policy.Queue(ctx, p.frontier, tasks)
	})
	if err != nil {
		return err
	}
	return p.progress.Enter(ctx, ledger.PhasePages)
}

func (purge) resume(context.Context) error { return nil }

func (m purge) visits() job.Mode { return job.NewPurge(m.parts.policy) }

func (m purge) settle(ctx context.Context) (bool, error) { return m.parts.settler().Doubts(ctx) }

func (m purge) sweep(ctx context.Context) error { return m.parts.sweeper().Purge(ctx) }
