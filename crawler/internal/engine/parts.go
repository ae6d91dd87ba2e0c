package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/coordinator"
	"github.com/spinne/spinne/crawler/internal/dispatch"
	"github.com/spinne/spinne/crawler/internal/job"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/progress"
	"github.com/spinne/spinne/crawler/internal/seed"
	"github.com/spinne/spinne/crawler/internal/settle"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/sweep"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/index"
)

// parts is the one place where collaborators are wired. It decides nothing.
type parts struct {
	source   *source.Settings
	ledger   *ledger.Ledger
	frontier backend.Frontier
	visitor  *visit.Visitor
	progress *progress.Progress

	probeCache     visit.Cache
	robotsRequests sync.WaitGroup

	suspects        *job.Suspects
	allowMassDelete atomic.Bool

	// policy changes only between phases, while no worker runs.
	policy *source.Policy
}

// newParts returns the parts for work on the given storage and index. The context
// that it returns also ends when a login is refused for good. done frees the connections.
func newParts(ctx context.Context, s *source.Settings, report ledger.Report, storage backend.Storage, indexer index.Indexer) (_ context.Context, p *parts, done func()) {
	ctx, abort := context.WithCancelCause(ctx)
	visits := s.Visits
	visits.Abort = abort
	p = &parts{source: s, frontier: storage, visitor: visit.New(visits), ledger: &ledger.Ledger{Source: s.Name, Store: storage, Indexer: indexer}}
	p.progress = &progress.Progress{Ledger: p.ledger, Log: s.Log, Observer: s.Observe, Requests: &p.visitor.Requests}
	p.suspects = job.NewSuspects(visits.MemoryBytes / 4)
	if storage != nil {
		p.visitor.KnownRobots = knownRobots{p.ledger, p.progress, p.allowMassDelete.Load}
	}
	p.loadRun(ctx, ledger.State{}, ledger.RunState{Report: report})
	release := s.Use()
	return ctx, p, func() {
		abort(nil)
		p.robotsRequests.Wait()
		p.probeCache.Close()
		release()
	}
}

// loadRun makes a stored run this process's own.
func (p *parts) loadRun(ctx context.Context, known ledger.State, state ledger.RunState) {
	p.progress.Load(state)
	p.ledger.Run = state.Report.Number
	p.rebuildPolicy(ctx, known)
}

// rebuildPolicy derives the next phase's policy from what is known about the source.
func (p *parts) rebuildPolicy(ctx context.Context, known ledger.State) {
	p.policy = source.NewPolicy(ctx, p.source, p.visitor, known, p.progress.Snapshot(), p.allowMassDelete.Load())
	p.visitor.CarriesACLs.Store(known.Carried.Any)
}

func (p *parts) prober() seed.Prober {
	return seed.Prober{Policy: p.policy, Ledger: p.ledger, Cache: &p.probeCache}
}

func (p *parts) seeder() seed.Seeder {
	return seed.Seeder{Policy: p.policy, Prober: p.prober(), Ledger: p.ledger, Frontier: p.frontier, Progress: p.progress, RobotsRequests: &p.robotsRequests}
}

func (p *parts) dispatcher(mode job.Mode, c coordinator.Coordinator) dispatch.Parts {
	return dispatch.Parts{
		Policy: p.policy, Ledger: p.ledger, Frontier: p.frontier, Coordinator: c,
		Planner:   &job.Planner{Run: p.policy.Run.Number, Suspects: p.suspects, Source: p.source, Mode: mode, Visitor: p.visitor, ProbeCache: &p.probeCache, Progress: p.progress, Coordinator: c},
		Worker:    job.Worker{Mode: mode, Visitor: p.visitor, Log: p.source.Log},
		Committer: job.Committer{Policy: p.policy, Mode: mode, Ledger: p.ledger, Frontier: p.frontier, Progress: p.progress, Coordinator: c},
	}
}

func (p *parts) settler() settle.Settler {
	return settle.Settler{Policy: p.policy, Ledger: p.ledger, Frontier: p.frontier, Progress: p.progress}
}

func (p *parts) sweeper() sweep.Sweeper {
	return sweep.Sweeper{Policy: p.policy, Ledger: p.ledger, Progress: p.progress}
}
