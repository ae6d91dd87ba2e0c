package lease

import (
	"testing"
	"time"
)

var start = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

func at(seconds time.Duration) time.Time { return start.Add(seconds * time.Second) }

func TestWhenAQueueCanBeLeasedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*Table) bool
		wait time.Duration
		held bool
	}{
		"extended":            {func(l *Table) bool { return l.Extend("a", 1, at(90)) }, 80 * time.Second, true},
		"handed back":         {func(l *Table) bool { return l.Release("a", 1, at(10), 0) }, 0, false},
		"handed back to rest": {func(l *Table) bool { return l.Release("a", 1, at(10), 5*time.Second) }, 5 * time.Second, false},
	} {
		var table Table
		table.Grant("a", 1, at(60))
		if !c.then(&table) {
			t.Errorf("%s: the holder was refused", name)
		}
		wait, held := table.Wait("a", at(10)), table.Held("a", 1) != nil
		if wait != c.wait || held != c.held {
			t.Errorf("%s: wait %v, held %v; want %v, %v", name, wait, held, c.wait, c.held)
		}
		if table.Held("a", 0) != nil {
			t.Errorf("%s: the zero token holds the queue", name)
		}
		if wait := table.Wait("b", at(10)); wait != 0 {
			t.Errorf("%s: another queue waits %v", name, wait)
		}
	}
}

func TestExpiredLeaseIsGoodUntilAnotherTakesTheQueue(t *testing.T) {
	var table Table
	table.Grant("a", 1, at(60)).Taken["task"] = true
	if wait := table.Wait("a", at(61)); wait != 0 {
		t.Errorf("an expired lease makes others wait %v", wait)
	}
	if l := table.Held("a", 1); l == nil || !l.Taken["task"] {
		t.Errorf("the expired lease is %+v", l)
	}

	if l := table.Grant("a", 2, at(120)); len(l.Taken) > 0 {
		t.Errorf("the new holder cannot have %v", l.Taken)
	}
	if table.Extend("a", 1, at(999)) || table.Release("a", 1, at(70), 0) {
		t.Error("the old holder still has a say")
	}
	if wait := table.Wait("a", at(70)); wait != 50*time.Second {
		t.Errorf("the new lease has %v left, want 50s", wait)
	}
}

func TestCursorIsTheQueueLeasedLast(t *testing.T) {
	var table Table
	table.Grant("b", 1, at(60))
	table.Grant("a", 2, at(60))
	table.Extend("b", 1, at(90))
	if table.Cursor != "a" {
		t.Errorf("the cursor is %q", table.Cursor)
	}
}
