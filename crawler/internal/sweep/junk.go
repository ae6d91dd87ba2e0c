package sweep

import (
	"slices"
	"strings"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/source"
)

// junk counts the deletions that the rules for a site's software bring about. They
// are no sign of an accident, so the guard leaves them out.
type junk struct {
	policy *source.Policy
	// recognised has the software of the pages that the run has reached.
	recognised map[string]bool
	deletions  map[junkKind]int
}

// A junkKind is the rules under which a document is deleted, and the software, one
// a line, for which its URL is an action. Which counts shows only after the scan.
type junkKind struct {
	rules    page.Sweep
	software string
}

func newJunk(policy *source.Policy) junk {
	return junk{policy, map[string]bool{}, map[junkKind]int{}}
}

func (j junk) see(p *page.Page) {
	if p.Last.Software != "" && p.Reached(j.policy.Run.Number) {
		j.recognised[p.Last.Software] = true
	}
}

func (j junk) addDeletion(p *page.Page, rules page.Sweep) {
	if p.Reached(j.policy.Run.Number) {
		return
	}
	var names []string
	for _, s := range j.policy.Source.Visits.Software {
		if j.policy.Source.Actions.Check(s.Name, p.URL()).Reason != "" {
			names = append(names, s.Name)
		}
	}
	if names != nil {
		j.deletions[junkKind{rules, strings.Join(names, "\n")}]++
	}
}

func (j junk) count(rules page.Sweep) (n int) {
	for kind, deletions := range j.deletions {
		applies := slices.ContainsFunc(strings.Split(kind.software, "\n"), func(name string) bool { return j.recognised[name] })
		if kind.rules == rules && applies {
			n += deletions
		}
	}
	return n
}
