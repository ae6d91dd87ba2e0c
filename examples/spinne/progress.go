package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/index"
)

// showProgress keeps a line about a run up to date, if standard error is a terminal.
// It is no bar, because the end moves with every link that is found.
func (t *tool) showProgress(ctx context.Context, c *crawler.Crawler, kind crawler.Kind) (stop func()) {
	if !t.log.Interactive() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var showing sync.WaitGroup
	showing.Go(func() {
		defer t.log.Status("")
		for began := time.Now(); ctx.Err() == nil; {
			if p, ok, err := c.Progress(ctx, kind); ok && p.Working && err == nil {
				t.log.Status(fmt.Sprintf("%s  %d done, %d to go; %d added, %d updated, %d failed; %s  %s",
					time.Since(began).Round(time.Second), p.Tasks.Done, p.Tasks.Pending,
					p.Added, p.Updated, p.Failed, counted(p.Requests, "request"), c.Source()))
			}
			select {
			case <-ctx.Done():
			case <-time.After(250 * time.Millisecond):
			}
		}
	})
	return func() {
		cancel()
		showing.Wait()
	}
}

// migrationProgress returns what reports that an index of an earlier release is
// being migrated. That can take minutes, so a log gets lines too.
func (t *tool) migrationProgress() func(done, total int) {
	var last time.Time
	return func(done, total int) {
		text := fmt.Sprintf("Migrating the index to a format that earlier releases cannot open: %d of %s", done, counted(total, "document"))
		if t.log.Interactive() && !t.serving && done < total {
			t.log.Status(text)
			return
		}
		if done < total && time.Since(last) < 5*time.Second {
			return
		}
		last = time.Now()
		if t.serving {
			t.logger().Info("migrating the index", "done", done, "total", total)
		} else {
			t.log.Linef("%s", text)
		}
	}
}

// opening returns a context in which to open the data folder. That is brief, so a
// signal ends it only during a migration, which the next call takes up again.
func (t *tool) opening(ctx context.Context) (context.Context, context.CancelFunc) {
	opening, cancel := context.WithCancel(context.WithoutCancel(ctx))
	report := t.migrationProgress()
	return index.WithMigrationProgress(opening, func(done, total int) {
		report(done, total)
		if ctx.Err() != nil {
			cancel()
		}
	}), cancel
}
