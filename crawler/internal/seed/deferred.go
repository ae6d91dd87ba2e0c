package seed

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/internal/weburl"
)

// A host that never answers takes minutes of timeouts to show it. So the origin of
// a start URL whose robots.txt is not there after robotsWait is deferred: the run
// opens without it, leaves its pages alone, and catches up when all else is done.
const robotsWait = 2 * time.Second

type originSet map[string]bool

func (s originSet) has(url string) bool { return s[weburl.Origin(url)] }

// findSlow asks for the robots.txt of each start URL, and returns the origins to
// defer. There are none where waiting matters: for sitemaps, which may carry ACLs.
func (s Seeder) findSlow(ctx context.Context) originSet {
	settings, known := s.Policy.Source, s.Policy.Known
	starts := source.Distinct(slices.Clone(settings.Starts), weburl.Origin)
	if len(starts) < 2 || settings.Visits.IgnoreTxt || !settings.FollowsLinks || known.Carried.Any {
		return nil
	}
	var mu sync.Mutex
	slow := originSet{}
	var g errgroup.Group
	g.SetLimit(settings.Workers)
	for _, start := range starts {
		if s.Policy.Scope.Check(start).Reason != "" {
			continue
		}
		g.Go(func() error {
			answered := make(chan struct{})
			s.RobotsRequests.Go(func() {
				defer close(answered)
				s.Policy.Visitor.Robots(ctx, start)
			})
			select {
			case <-answered:
			case <-time.After(robotsWait):
				mu.Lock()
				defer mu.Unlock()
				slow[weburl.Origin(start)] = true
			}
			return nil
		})
	}
	_ = g.Wait() // none fails
	for _, url := range settings.Homes() {
		if slices.Contains(settings.Sitemaps, url) || known.Origins[url].Sitemap || sitemaps.Suspect(url) {
			delete(slow, weburl.Origin(url))
		}
	}
	return slow
}

// CatchUp tries the deferred start URLs. If one works, the run opens again for it.
// It returns as [Seeder.Open] does.
func (s Seeder) CatchUp(ctx context.Context) (ledger.State, error) {
	deferred := originSet(s.Policy.State.Deferred)
	starts := slices.DeleteFunc(slices.Clone(s.Policy.Source.Starts), func(url string) bool { return !deferred.has(url) })
	probes, err := s.Prober.probeAll(ctx, starts)
	if err != nil {
		return s.Policy.Known, err
	}
	if slices.ContainsFunc(probes, func(p *Probe) bool { return p.Works() || p.suspended }) {
		return s.Open(ctx)
	}
	for _, p := range probes {
		s.Progress.Problem(ledger.StartFailed, "%s", p.problem())
	}
	s.Progress.Update(func(state *ledger.RunState) { state.Deferred = nil })
	return s.Policy.Known, s.Progress.Checkpoint(ctx, nil)
}
