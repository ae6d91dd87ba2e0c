package standin

import (
	"fmt"
	"slices"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/recent"
)

// Enough is the number of pages that differed and now say the same, from which on
// what they say is a stand-in.
const Enough = 4

// maxFound bounds the memory for stand-ins. A page whose own words show it to be one
// does not depend on it.
const maxFound = 1000

// Groups finds the stand-ins among a run's doubted answers, in bounded memory.
type Groups struct {
	rules *page.Rules
	// forming has, for each thing that pages say now, the distinct things that they said.
	forming *recent.Map[[]int64]
	found   map[string]page.Look
}

// NewGroups returns groups without a page. known has the [Traits] of stand-ins.
func NewGroups(rules *page.Rules, known []string) *Groups {
	g := &Groups{rules: rules, forming: recent.New[[]int64](1 << 16), found: map[string]page.Look{}}
	for _, trait := range known {
		g.found[trait] = page.Look{}
	}
	return g
}

// Traits returns what tells the page at a URL, and redirects to it, from other answers.
func Traits(url string, l page.Look) (names []string) {
	redirect := l
	redirect.Target = page.TargetOf(url)
	for _, t := range slices.Concat(traits(&l, page.Outline{}), traits(&redirect, page.Outline{})) {
		names = append(names, t.now)
	}
	return names
}

// A trait is one way in which answers can be the same.
type trait struct {
	now string
	// was is what told the page from others in that way; zero if that is unknown.
	was int64
}

func traits(l *page.Look, was page.Outline) []trait {
	switch {
	case l.Target != "":
		return []trait{{fmt.Sprint(l.Target, " ", l.Loose), was.Text ^ was.Title<<1}}
	case l.Exact != 0:
		// Where the titles have become one too, that leaves room for a number or an address.
		return []trait{{fmt.Sprint("text ", l.Exact), was.Text}, {fmt.Sprint("title ", l.Outline.Title, " ", l.Loose), was.Title}}
	}
	return nil
}

// Add takes in the doubt about an answer for p.
func (g *Groups) Add(p *page.Page, d *page.Doubt) {
	for _, t := range traits(&d.Look, p.Was()) {
		said, _ := g.forming.Get(t.now)
		if t.was != 0 && len(said) < Enough && !slices.Contains(said, t.was) {
			said = append(said, t.was)
			g.forming.Put(t.now, said)
		}
		known := d.Stage == page.StandIn || d.Stage == page.Rejected
		if (known || len(said) == Enough) && len(g.found) < maxFound {
			g.found[t.now] = d.Look
		}
	}
}

// Has reports whether an answer is one of the stand-ins.
func (g *Groups) Has(l *page.Look) bool {
	return slices.ContainsFunc(traits(l, page.Outline{}), func(t trait) bool {
		_, ok := g.found[t.now]
		return ok
	})
}

// Found reports whether there is any stand-in.
func (g *Groups) Found() bool { return len(g.found) > 0 }

// Matching returns the stand-in that has the outline of a stored page.
func (g *Groups) Matching(o page.Outline) (page.Look, bool) {
	for _, l := range g.found {
		if l.Target == "" && l.Outline.Title == o.Title && l.Outline.Text == o.Text {
			return l, true
		}
	}
	return page.Look{}, false
}

// Verdict returns the doubt about an answer for p that is set aside, at its next stage.
// orphans says that documents would go with the links that the answer lacks.
func (g *Groups) Verdict(p *page.Page, d page.Doubt, orphans bool) page.Doubt {
	d.Grouped = g.Has(&d.Look)
	switch {
	case d.Grouped && !g.rules.Lasted(p):
		d.Stage = page.Rejected
	case d.Ends != "" || orphans:
		d.Stage = page.AskAgain
	default:
		d.Stage = page.Accepted
	}
	return d
}
