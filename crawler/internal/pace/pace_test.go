package pace

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// starts makes one request after another, each of a second, and returns when they began.
func starts(t *testing.T, p *Pacer, a Allowance, u Usage, hosts ...string) string {
	began := time.Now()
	var times []time.Duration
	for _, host := range hosts {
		turn, err := p.Wait(t.Context(), host, a)
		if err != nil {
			t.Fatal(err)
		}
		times = append(times, time.Since(began).Round(time.Millisecond))
		time.Sleep(time.Second)
		turn.Done(u)
	}
	return fmt.Sprint(times)
}

func TestWhenRequestsStart(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		allowance Allowance
		rules     []Rule
		status    int
		want      string
	}{
		"a gap for each host":        {Allowance{Gap: 5 * s}, nil, 200, "[0s 5s 6s]"},
		"a rule replaces the gap":    {Allowance{Gap: 5 * s}, []Rule{{Hosts: "*", AtOnce: 1}}, 200, "[0s 1s 2s]"},
		"but not Crawl-delay":        {Allowance{CrawlDelay: 5 * s}, []Rule{{Hosts: "*", AtOnce: 1}}, 200, "[0s 5s 6s]"},
		"the first matching rule":    {Allowance{}, []Rule{{Hosts: "c.*", Pause: s}, {Hosts: "a.test", Pause: 2 * s}, {Hosts: "*", Pause: 9 * s}}, 200, "[0s 3s 4s]"},
		"a pause for hosts together": {Allowance{}, []Rule{{Hosts: "*.test", Pause: 2 * s, Together: true}}, 200, "[0s 3s 6s]"},
		"bandwidth":                  {Allowance{}, []Rule{{Hosts: "*", BytesPerSecond: 250}}, 200, "[0s 4s 5s]"},
		"429 doubles the gap":        {Allowance{Gap: 5 * s}, nil, 429, "[0s 10s 11s]"},
		"so does 503":                {Allowance{Gap: 5 * s}, nil, 503, "[0s 10s 11s]"},
		"unless the pace is steady":  {Allowance{Gap: 5 * s, Steady: true}, nil, 429, "[0s 5s 6s]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var p Pacer
			p.SetRules(c.rules)
			c.allowance.AtOnce = 1
			if got := starts(t, &p, c.allowance, Usage{Status: c.status, Bytes: 1000}, "a.test:8080", "a.test:8080", "b.test"); got != c.want {
				t.Errorf("%s: %s, want %s", name, got, c.want)
			}
		})
	}
}

func TestPaceRecoversWithTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p Pacer
		a := Allowance{AtOnce: 1, Gap: 2 * time.Second}
		starts(t, &p, a, Usage{Status: 429}, "a")
		if got := starts(t, &p, a, Usage{Status: 200}, "a", "a", "a", "a", "a", "a"); got != "[3s 7s 11s 15s 17s 19s]" {
			t.Error(got)
		}
	})
}

func TestTurnsAtOnce(t *testing.T) {
	var p Pacer
	a := Allowance{AtOnce: 2}
	first, _ := p.Try("a", a)
	second, _ := p.Try("a", a)
	freed := p.Freed()
	if third, wait := p.Try("a", a); first == nil || second == nil || third != nil || wait != 0 {
		t.Fatalf("turns %v, %v and %v, with a wait of %v", first, second, third, wait)
	}

	first.Done(Usage{})
	first.Done(Usage{})
	select {
	case <-freed:
	default:
		t.Error("nobody was told of the free turn")
	}
	third, _ := p.Try("a", a)
	if fourth, _ := p.Try("a", a); third == nil || fourth != nil {
		t.Errorf("one turn ended, and gave %v and %v", third, fourth)
	}
}

func TestLongestHoldCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p Pacer
		a := Allowance{AtOnce: 1}
		p.Hold("a", time.Hour)
		p.Hold("a", time.Second)
		if turn, wait := p.Try("a", a); turn != nil || wait != time.Hour || time.Until(p.Next("a")) != time.Hour {
			t.Errorf("turn %v, wait %v, next %v", turn, wait, p.Next("a"))
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		if _, err := p.Wait(ctx, "a", a); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a wait past its deadline: %v", err)
		}
		if got := starts(t, &p, a, Usage{}, "b", "a"); got != "[0s 50m0s]" {
			t.Error(got)
		}
	})
}
