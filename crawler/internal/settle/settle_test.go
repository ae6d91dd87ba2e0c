package settle

import (
	"testing"

	"github.com/spinne/spinne/crawler/internal/page"
)

const run = 7

func graphOf(pages ...*page.Page) page.Graph {
	return page.Graph{Run: run, Complete: true, MaxHops: 5, Load: func(url string) (*page.Page, error) {
		for _, p := range pages {
			if p.Key == url {
				return p, nil
			}
		}
		return &page.Page{Key: url}, nil
	}}
}

// visited returns a page that the run has visited, and that leads to target.
func visited(key string, reason page.Reason, target string) *page.Page {
	p := &page.Page{Key: key, Run: run, Outcome: page.Outcome{Reason: reason}, Doc: page.Doc{Present: reason == page.Indexed}}
	p.Last.Outcome = p.Outcome
	if reason == page.Redirect {
		p.Last.Redirect = target
	} else {
		p.Last.Canonical = target
	}
	return p
}

func TestFollowTargets(t *testing.T) {
	for _, c := range []struct {
		name   string
		reason page.Reason
		redone int
		target *page.Page
		redo   bool
		want   page.Reason
	}{
		{"a redirect", page.Redirect, 0, visited("b", page.Indexed, ""), false, page.Redirect},
		{"a loop, at first", page.Redirect, 0, visited("b", page.Redirect, "a"), true, page.Redirect},
		{"a loop, again", page.Redirect, 1, visited("b", page.Redirect, "a"), false, page.RedirectLoop},
		{"its canonical has a document", page.Indexed, 0, visited("b", page.Indexed, ""), false, page.CanonicalAlias},
		{"its canonical is gone", page.Indexed, 0, visited("b", page.Gone, ""), false, page.Indexed},
		{"an alias of a document", page.CanonicalAlias, 0, visited("b", page.Indexed, ""), false, page.CanonicalAlias},
		{"an alias of nothing", page.CanonicalAlias, 0, visited("b", page.Gone, ""), true, page.CanonicalAlias},
	} {
		p := visited("a", c.reason, "b")
		p.Redone = c.redone
		if redo, err := followTargets(graphOf(p, c.target), p); err != nil || redo != c.redo || p.Outcome.Reason != c.want {
			t.Errorf("%s: got %s, redo: %v, %v", c.name, p.Outcome.Reason, redo, err)
		}
	}
}

func TestDropStaleListings(t *testing.T) {
	still, moved, unlisted := visited("still", page.Redirect, "a"), visited("moved", page.Redirect, "b"), visited("unlisted", page.Redirect, "a")
	still.Listings, moved.Listings = []page.Listing{{}}, []page.Listing{{}}
	p := visited("a", page.Indexed, "")
	p.Listings = []page.Listing{{}, {Via: "moved"}, {Via: "still"}, {Via: "unlisted"}}
	changed, err := dropStaleListings(graphOf(p, still, moved, unlisted), p)
	if err != nil || !changed || len(p.Listings) != 2 || p.Listings[1].Via != "still" {
		t.Errorf("got %+v, changed: %v, %v", p.Listings, changed, err)
	}
}
