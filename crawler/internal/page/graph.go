package page

import "slices"

// A Graph answers questions that take several pages: where redirects lead, and
// which pages stand for others.
type Graph struct {
	// Load returns the record of a URL; an empty one if there is none.
	Load func(url string) (*Page, error)
	Run  int64
	// Complete says that pages the run has not reached are about to go.
	Complete bool
	MaxHops  int
}

// Chain returns the pages that p redirects through, in order and without p.
// loops says that the redirects come back on themselves, or do not end in time.
func (g Graph) Chain(p *Page) (chain []*Page, loops bool, err error) {
	for at := p; at.Last.Redirect != "" && (at.Run != g.Run || at.Outcome.Unreached || at.Outcome.Reason == Budget || at.Follows()); {
		if at, err = g.Load(at.Last.Redirect); err != nil {
			return nil, false, err
		}
		if at.Key == p.Key || len(chain) == g.MaxHops || slices.ContainsFunc(chain, func(c *Page) bool { return c.Key == at.Key }) {
			return chain, true, nil
		}
		chain = append(chain, at)
	}
	return chain, false, nil
}

// A Standing is the place of a page that names a canonical.
type Standing int

// The standings.
const (
	// Own: the canonical is missing or part of a loop, so the page is indexed.
	Own Standing = iota
	// Pending: the canonical is yet to get its document.
	Pending
	// Alias: another page's document stands for this one.
	Alias
)

// Standing follows canonicals from p.
func (g Graph) Standing(p *Page) (Standing, error) {
	path := []*Page{p}
	for last := p; last.Last.Canonical != ""; last = path[len(path)-1] {
		next, err := g.canonical(last)
		if err != nil {
			return Own, err
		}
		if next == nil {
			break
		}
		if i := slices.IndexFunc(path, func(c *Page) bool { return c.Key == next.Key }); i >= 0 {
			path = path[:i+1] // the pages of a loop are indexed, and the first stands for those before
			break
		}
		if len(path) > max(g.MaxHops, 1) {
			return Own, nil
		}
		path = append(path, next)
	}
	for len(path) > 1 && path[len(path)-1].Outcome.Reason.Failing() && !path[len(path)-1].Doc.Present {
		path = path[:len(path)-1] // it cannot get a document in this run
	}
	switch end := path[len(path)-1]; {
	case end == p:
		return Own, nil
	case end.Doc.Present && end.Last.Outcome.Reason != CanonicalAlias:
		return Alias, nil
	}
	return Pending, nil
}

// canonical returns the page that p's canonical leads to, if that has a
// document or could have one.
func (g Graph) canonical(p *Page) (*Page, error) {
	target, err := g.Load(p.Last.Canonical)
	if err != nil || (g.Complete && !target.Reached(g.Run)) { // the sweep is about to forget its redirect
		return nil, err
	}
	chain, loops, err := g.Chain(target)
	if err != nil || loops {
		return nil, err
	}
	if len(chain) > 0 {
		target = chain[len(chain)-1]
	}
	reached, reason, read := target.Reached(g.Run), target.Outcome.Reason, target.Last.Outcome.Reason
	switch {
	case (reached || !g.Complete) && read == CanonicalAlias && (reason == read || reason.Failing()):
		return target, nil
	case !reached && g.Complete, !target.Doc.Present, reason.Ends(), reason.Unwanted(), read.Ends():
		return nil, nil
	}
	return target, nil
}
