package crawler

import (
	"slices"

	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/pattern"
)

// Software says what the general rules cannot know about the sites that one
// program makes. It applies to each page that has its marks, and to that page's links.
type Software struct {
	extract.Software
	// Actions are the links that are not followed, whatever the robots rules. Start
	// URLs and sitemap entries are fetched all the same.
	Actions []Action
	// Announcements are patterns for the URLs that list the site's pages, also those
	// that no other page links to. They are followed, whatever Actions say, and not
	// indexed. A list of recent pages will not do: what drops off it is deleted.
	Announcements []string
}

// An Action is a kind of URL that does something or shows another view of a page.
type Action struct {
	// What ends the sentence "it is ...", as in "an old revision".
	What string
	// Pattern selects whole URLs, but for those that Except does. Except may be empty.
	Pattern, Except string
}

// WithSoftware lets the crawler recognise these programs, the first that fits.
// Package software has the known ones. The default is none.
func WithSoftware(known ...Software) Option {
	return func(c *config) { c.software = append(c.software, known...) }
}

func (c *Crawler) configureSoftware(k *checker, cfg *config) {
	const option = "WithSoftware"
	c.source.Visits.Announcements = map[string]pattern.Set{}
	for i, s := range cfg.software {
		isRepeated := slices.ContainsFunc(cfg.software[:i], func(other Software) bool { return other.Name == s.Name })
		if s.Name == "" || isRepeated {
			k.fail(option, "the name %q is empty or given twice", s.Name)
		}
		c.source.Visits.Software = append(c.source.Visits.Software, s.Software)
		announcements := k.patterns(option, s.Announcements)
		c.source.Visits.Announcements[s.Name] = announcements
		for _, a := range s.Actions {
			action := scope.Action{Software: s.Name, What: a.What, Pattern: k.patterns(option, []string{a.Pattern}), Announcements: announcements}
			if a.Except != "" {
				action.Except = k.patterns(option, []string{a.Except})
			}
			c.source.Actions = append(c.source.Actions, action)
		}
	}
}
