package backend

import (
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/internal/fulltext"
)

// TextOf returns what can be searched in d.
func TextOf(d *index.Document) *fulltext.Text {
	return fulltext.NewText(d.Title, d.Text, d.Language, d.Fields)
}

// Hit returns the hit for d, with its snippet.
func Hit(d *index.Document, m *fulltext.Matcher, score float64) index.Hit {
	hit := d.Hit()
	hit.Score = score
	hit.Snippet.Text, hit.Snippet.Highlights = fulltext.Snippet(m, d.Text, fulltext.LanguagesOf(d.Language, d.Text), d.NoSnippet)
	return hit
}

// Facets returns the counts of the named fields.
func Facets(tally fulltext.Tally, fields []string) []index.Facet {
	var all []index.Facet
	for _, name := range fields {
		facet := index.Facet{Field: name}
		for value, count := range tally.Counts(name) {
			facet.Counts = append(facet.Counts, index.FacetCount{Value: value, Count: count})
		}
		all = append(all, facet)
	}
	return all
}
