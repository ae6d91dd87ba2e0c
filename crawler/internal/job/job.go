// Package job is the way of one task. Each step hands a value to the next:
//
//	[Claimed] → [Planner.Plan] → [Planned] → [Worker.Do] → [Finished] → [Committer.Commit]
//
// What differs between a crawl and a purge on that way is in their [Mode].
package job

import (
	"context"
	"time"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/visit"
)

// Claimed is a task from the frontier, with its record.
type Claimed struct {
	Task  backend.Task
	Lease backend.Lease
	Page  *page.Page
	// URL is the one to request, and Linked the URL as the link spells it.
	URL, Linked string
	FoundOn     string
}

// Claim joins a task and its record.
func Claim(t backend.Task, lease backend.Lease, p *page.Page) Claimed {
	c := Claimed{Task: t, Lease: lease, Page: p}
	c.Linked, c.FoundOn = source.ReadTask(t)
	c.URL = c.Linked
	if p.Doc.Present && !p.Doc.Foreign {
		c.URL = p.URL() // of several spellings, the one that is known to work
	}
	return c
}

// A Step is what is to be done with a task.
type Step int

// The steps.
const (
	// Replay takes no answer: this run has visited the page, and its links are found again.
	Replay Step = iota
	// ReadRobots reads the origin's robots.txt. The task is planned again after that.
	ReadRobots
	// Record takes in why the page is not requested.
	Record
	// Skip takes the word of a sitemap that the page has not changed.
	Skip
	// UseCached takes in the answer that trying the start URLs gave, or that was set aside.
	UseCached
	// Fetch makes a request.
	Fetch
)

// Planned is a task with its step, and what that needs.
type Planned struct {
	Claimed
	Step Step
	// Verdict is the scope's.
	Verdict page.Outcome
	Request visit.FetchRequest
	// Result is nil for Replay and ReadRobots, and for Fetch until that is done.
	Result *visit.Result
}

// Finished is a task that awaits its commit.
type Finished struct {
	Planned
	// Edit is nil if the record stays as it is.
	Edit *ledger.Edit
	// Retry keeps the task queued for Delay.
	Retry bool
	Delay time.Duration
}

// A Mode is the part of the way that depends on the kind of run: [NewCrawl] or [NewPurge].
type Mode interface {
	// plan chooses the step. It has no effect.
	plan(c Claimed, f facts) Planned
	// takesPage reports whether an answer counts against the budget of pages.
	takesPage(c Claimed) bool
	// fetch makes the request, and any that its answer calls for.
	fetch(ctx context.Context, p Planned) Planned
	// decide returns what the result does to the record, or nil.
	decide(p *Planned) *ledger.Edit

	// Only the committer calls the rest.

	// inherited returns the listings that the targets of redirects must have first.
	inherited(batch []*Finished) map[string][]page.Listing
	// onConflict says what becomes of f, whose record has meanwhile changed to now.
	onConflict(f *Finished, now *page.Page) resolution
	// found returns the tasks for what a stored page leads to.
	found(f *Finished) []backend.Task
	// outcome returns the page to count and tell observers of, or nil.
	outcome(f *Finished) *page.Page
}

// A resolution is what becomes of a task whose record another run or a push has changed.
type resolution int

const (
	// dropEdit ends the task, and leaves the record to the other.
	dropEdit resolution = iota
	// fetchAgain keeps the task queued.
	fetchAgain
	// decideAgain applies the same answer to the new record.
	decideAgain
)
