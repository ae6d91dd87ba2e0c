package index

import (
	"context"

	"github.com/spinne/spinne/internal/fulltext"
)

// search answers a query by reading every document that its reader may see.
func (s lockedCatalog[B]) search(ctx context.Context, q Query) (*Result, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request := fulltext.Request{
		Text: q.Text, Best: q.Match == MatchBest, Partial: q.Partial, Synonyms: q.Synonyms,
		Newest: q.Sort == NewestFirst, Oldest: q.Sort == OldestFirst, Limit: q.Limit, Offset: q.Offset,
	}
	var answer fulltext.Answer[Hit]
	err := s(func(c *catalog[B], load loader[B]) (err error) {
		answer, err = fulltext.Search(ctx, newCorpus(c, load, q), request, (*Document).text, (*Document).hit)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Result{
		Total: answer.Total, Hits: answer.Hits, Facets: facets(answer.Tally, q.Facets),
		Match: q.Match, Corrected: answer.Corrected, Relaxed: answer.Relaxed,
	}, nil
}

func (d *Document) text() *fulltext.Text {
	t := fulltext.NewText(d.Title, d.Text, d.Language, d.Fields, d.Sections, d.NoSnippet)
	t.URL, t.Canonical = d.URL, d.Canonical
	fulltext.SetTemplate(t, d.Template)
	return t
}

func (d *Document) hit(e fulltext.Excerpt, score float64) Hit {
	hit := d.Hit()
	hit.Snippet = Snippet{e.Snippet, fulltext.Highlights[Span](e)}
	hit.Headings, hit.Fragment, hit.Page, hit.Score = e.Headings, e.Fragment, e.Page, score
	hit.Duplicates = e.Duplicates
	return hit
}

func facets(tally fulltext.Tally, fields []string) []Facet {
	var all []Facet
	for _, name := range fields {
		facet := Facet{Field: name}
		for value, count := range tally.Counts(name) {
			facet.Counts = append(facet.Counts, FacetCount{value, count})
		}
		all = append(all, facet)
	}
	return all
}
