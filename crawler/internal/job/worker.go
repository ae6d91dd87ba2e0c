package job

import (
	"context"
	"log/slog"

	"github.com/spinne/spinne/crawler/internal/visit"
)

// A Worker carries out plans. It is safe for concurrent use, and stores nothing.
type Worker struct {
	Mode    Mode
	Visitor *visit.Visitor
	Log     *slog.Logger
}

// Do takes a plan's step, and decides what follows for the record.
func (w Worker) Do(ctx context.Context, p Planned) *Finished {
	f := &Finished{Planned: p}
	switch p.Step {
	case ReadRobots:
		w.Visitor.Robots(ctx, p.URL)
		return f
	case Fetch:
		f.Planned = w.Mode.fetch(ctx, p)
		f.Delay, f.Retry = w.Visitor.Delay(&f.Result.FetchResult, p.Task.Attempts+1)
	}
	if f.Retry {
		w.Log.Debug("retry", "url", f.URL, "reason", f.Result.Outcome.Reason, "detail", f.Result.Outcome.Detail, "delay", f.Delay)
		return f
	}
	f.Edit = w.Mode.decide(&f.Planned)
	return f
}
