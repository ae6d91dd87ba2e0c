package dispatch

import (
	"time"

	"github.com/spinne/spinne/crawler/internal/job"
	"github.com/spinne/spinne/crawler/internal/ledger"
)

// flushAfter is the longest that a result waits for its commit.
const flushAfter = time.Second

// A batch is the finished tasks that go into the next commit.
type batch struct {
	tasks []*job.Finished
	// bytes is the part of the memory limit that their results hold.
	bytes int64
	due   time.Time
}

func (b *batch) add(f *job.Finished, now time.Time) {
	if len(b.tasks) == 0 {
		b.due = now.Add(flushAfter)
	}
	b.tasks = append(b.tasks, f)
	if f.Result != nil {
		b.bytes += f.Result.Bytes
	}
}

func (b *batch) full() bool { return len(b.tasks) >= ledger.BatchSize }

// flushDue reports whether the batch is to go out: it is full or old, holds memory
// that workers may be waiting for, or has the links that starved workers lack.
func flushDue(b batch, now time.Time, memoryLimit int64, starved bool) bool {
	if len(b.tasks) == 0 {
		return false
	}
	return b.full() || !now.Before(b.due) || b.bytes >= memoryLimit/8 || starved
}
