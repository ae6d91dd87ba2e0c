package engine

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/progress"
)

// knownRobots is the [visit.RobotsMemory] of a run.
type knownRobots struct {
	ledger   *ledger.Ledger
	progress *progress.Progress
	// believes reports whether the run has the go-ahead.
	believes func() bool
}

func (k knownRobots) Has(ctx context.Context, origin string) (bool, error) {
	p, err := k.ledger.LoadOne(ctx, page.RobotsKey(origin), true)
	return err == nil && p.Links != "", err
}

func (k knownRobots) Remember(ctx context.Context, origin string, file []byte) error {
	return k.ledger.SaveRobots(ctx, origin, file, time.Now())
}

func (k knownRobots) Recall(ctx context.Context, origin string, withheld bool) ([]byte, error) {
	if k.believes() {
		return nil, k.Remember(ctx, origin, nil)
	}
	file, err := k.ledger.RecallRobots(ctx, origin, k.progress.Snapshot().Report.Number, time.Now())
	const message = "%s/robots.txt %s, so its last rules hold; they are dropped once that has lasted, or in a run with mass deletion allowed"
	switch {
	case len(file) == 0:
	case withheld:
		k.progress.Warn(message, origin, "is refused")
	default:
		k.progress.Problem(ledger.StandInServed, message, origin, "is answered with a page")
	}
	return file, err
}
