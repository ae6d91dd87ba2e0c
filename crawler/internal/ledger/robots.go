package ledger

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/internal/page"
)

// SaveRobots keeps the robots.txt that an origin has served. An empty one is kept only
// in the place of another.
func (l *Ledger) SaveRobots(ctx context.Context, origin string, file []byte, now time.Time) error {
	p, err := l.LoadOne(ctx, page.RobotsKey(origin), true)
	if err != nil {
		return err
	}
	same := p.Links == page.Links(file) && p.Doubt.Runs == 0
	if same && (len(file) == 0 || now.Sub(time.Unix(p.Met, 0)) < 24*time.Hour) {
		return nil
	}
	e := &Edit{Before: p, After: *p}
	e.After.SetLinks(page.Links(file))
	e.After.Met, e.After.Doubt = now.Unix(), page.Doubt{}
	return l.Apply(ctx, []*Edit{e}, nil) // in a conflict, the other's is as new
}

// RecallRobots returns the last robots.txt of an origin that has answered the given run
// with something else. It is empty if there is none, or once that has lasted.
func (l *Ledger) RecallRobots(ctx context.Context, origin string, run int64, now time.Time) ([]byte, error) {
	p, err := l.LoadOne(ctx, page.RobotsKey(origin), true)
	if err != nil || p.Links == "" {
		return nil, err
	}
	e := &Edit{Before: p, After: *p}
	e.After.Met = now.Unix()
	if d := &e.After.Doubt; d.Run != run {
		d.Run = run
		d.Runs++
	}
	if e.After.Doubt.Runs > page.DoubtedRuns {
		e.After.SetLinks("")
	}
	return []byte(e.After.Links), l.Apply(ctx, []*Edit{e}, nil)
}
