package source_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/source/sourcetest"
	"github.com/spinne/spinne/index/field"
)

const origin = sourcetest.Origin

func TestVerdict(t *testing.T) {
	policy := sourcetest.Policy(t, func(s *source.Settings, state *ledger.RunState) {
		s.Metadata.Include = []scope.Condition{{Name: "state", Pattern: "final", Match: regexp.MustCompile("^final$")}}
		state.Starts = map[string]bool{origin + "/": true}
	})
	listed := func(state string) []page.Listing {
		return []page.Listing{{Fields: field.List{field.New("state", state)}}}
	}
	for _, c := range []struct {
		url      string
		listings []page.Listing
		want     page.Reason
	}{
		{origin + "/a", listed("final"), ""},
		{origin + "/a", listed("draft"), page.Excluded},
		{origin + "/a", nil, page.FollowOnly},
		{origin + "/", listed("draft"), page.FollowOnly},
		{"https://elsewhere.example/", listed("final"), page.OutOfScope},
	} {
		if got := policy.Verdict(&page.Page{Key: c.url, Listings: c.listings}, c.url); got.Reason != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestATaskKeepsItsSpellingAndReferrer(t *testing.T) {
	policy := sourcetest.Policy(t, func(s *source.Settings, _ *ledger.RunState) { s.Visits.URLs.Lower = true })
	for url, queue := range map[string]string{origin + "/Page": "example.com", origin + "/page": "example.com", "https://elsewhere.example/": source.LocalQueue} {
		task := policy.Task(url, origin+"/", source.Path{Depth: 2})
		if got, foundOn, _ := source.ReadTask(task); got != url || foundOn != origin+"/" || task.Queue != queue || task.Depth != 2 {
			t.Errorf("%s: got %s, found on %s, from %+v", url, got, foundOn, task)
		}
	}
}

func TestHashQueuesStayWithinTheAllowance(t *testing.T) {
	policy := sourcetest.Policy(t, func(s *source.Settings, _ *ledger.RunState) {
		s.Queues, s.Visits.Allowance.AtOnce, s.Visits.IgnoreTxt = 8, 3, true
	})
	used := map[int]bool{}
	for i := range 100 {
		host, number, hashed := source.ReadQueue(policy.Task(fmt.Sprint(origin, "/", i), "", source.Path{}).Queue)
		if host != "example.com" || !hashed {
			t.Fatalf("got the host %s, hashed: %v", host, hashed)
		}
		used[number] = true
	}
	if len(used) != 3 || !used[0] || !used[2] {
		t.Errorf("got the queues %v, want 0 to 2", used)
	}
}
