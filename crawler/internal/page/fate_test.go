package page

import (
	"testing"
	"time"
)

func TestFate(t *testing.T) {
	const run = 7
	now := time.Now()
	reached := func(reason Reason) Page { return Page{Run: run, Outcome: Outcome{Reason: reason}} }
	failing := func(runs int, d time.Duration) Page {
		return Page{Run: run, Outcome: Outcome{Reason: Timeout}, Failures: runs, FailingSince: now.Add(-d).Unix()}
	}
	unsound, final, sparing := Sweep{}, Sweep{Final: true}, Sweep{Final: true, HasUnreadFailures: true}
	for _, c := range []struct {
		name     string
		sweep    Sweep
		page     Page
		unwanted bool
		want     Fate
	}{
		{"indexed", final, reached(Indexed), false, Keep},
		{"gone", unsound, reached(Gone), false, Delete},
		{"over budget", final, reached(Budget), false, Keep},
		{"failing in many runs", final, failing(11, time.Minute), false, Keep},
		{"failing for long", final, failing(10, 2*time.Hour), false, Keep},
		{"failing in many runs, and for long", unsound, failing(11, 2*time.Hour), false, Delete},
		{"excluded, in an unsound run", unsound, reached(Excluded), false, Keep},
		{"excluded", sparing, reached(Excluded), false, Delete},
		{"unreached and unwanted, as asked", Sweep{RemoveUnwanted: true}, Page{}, true, Delete},
		{"unreached, in an unsound run", unsound, Page{}, false, Keep},
		{"unreached", final, Page{}, false, Delete},
		{"met by nofollow only", final, Page{Run: run, Outcome: Outcome{Reason: NoFollow, Unreached: true}}, false, Delete},
		{"unreached, and pushed meanwhile", final, Page{Pushed: run}, false, Keep},
		{"unreached, while a new page fails", sparing, Page{Missed: 2}, false, Spare},
		{"spared often enough", sparing, Page{Missed: 3}, false, Delete},
		{"spared by this very sweep", sparing, Page{Missed: 3, MissedIn: run}, false, Spare},
	} {
		c.sweep.Run, c.sweep.Now, c.sweep.FailingRuns, c.sweep.FailingFor = run, now, 10, time.Hour
		if got := c.sweep.Fate(&c.page, c.unwanted); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestGuardHolds(t *testing.T) {
	for _, c := range []struct {
		percent, deletions, documents int
		want                          bool
	}{{30, 10, 10, false}, {30, 11, 11, true}, {30, 30, 100, false}, {30, 31, 100, true}, {0, 11, 1000, true}, {100, 50, 20, false}} {
		if got := (Guard{Percent: c.percent, Count: 10}).Holds(c.deletions, c.documents); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
