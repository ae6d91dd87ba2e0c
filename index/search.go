package index

import (
	"context"
	"slices"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/internal/fulltext"
)

// search answers a query by reading every document that its reader may see.
func (s lockedCatalog[B]) search(ctx context.Context, q Query) (result *Result, err error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = s(func(c *catalog[B], load loader[B]) error {
		result, err = c.search(ctx, q, load)
		return err
	})
	return result, err
}

// A match is a document that a scan found. Its score is known only at the end
// of the scan, when it is clear how rare each item of the query is.
type match[B any] struct {
	body       B
	date       int64
	termScores []float64
}

func (c *catalog[B]) search(ctx context.Context, q Query, load loader[B]) (*Result, error) {
	var (
		parsed              = fulltext.Parse(q.Text)
		matcher             = fulltext.NewMatcher(parsed)
		positions           = fulltext.NewMatchPositions(parsed)
		ranked              = parsed.Ranked()
		having              = make([]int64, len(ranked))
		documents, meanBody = c.totals()
		reader              = acl.NewReader(q.Principals...)
		tally               = fulltext.NewTally(q.Facets)
		from, to            = fulltext.Date(q.From), fulltext.Date(q.To)
		matches             []match[B]
	)
	for _, ref := range c.refs(func(source string) bool { return len(q.Sources) == 0 || slices.Contains(q.Sources, source) }) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e := c.sources[ref.Source][ref.Key]
		if !q.Unrestricted && !e.acl.Admits(reader) {
			continue
		}
		d, err := load(e.body)
		if err != nil {
			return nil, err
		}
		matcher.Examine(fulltext.NewText(d.Title, d.Text, d.Language, d.Fields), positions)
		for i, item := range ranked {
			if positions.Has(item) {
				having[i]++
			}
		}
		date := fulltext.Date(d.Modified)
		if !positions.Matches() || !fulltext.InRange(date, from, to) {
			continue
		}
		values := fulltext.Values(d.Fields)
		if !passes(values, q.Filters) {
			continue
		}
		for _, v := range values {
			tally.Add(v)
		}
		termScores := positions.TermScores(fulltext.SizeOf(len(d.Title), len(d.Text)), meanBody)
		matches = append(matches, match[B]{e.body, date, slices.Clone(termScores)})
	}

	idfs := make([]float64, len(ranked))
	for i, n := range having {
		idfs[i] = fulltext.IDF(n, documents)
	}
	page, total := rank(q, matches, idfs)
	result := &Result{Total: total, Facets: facets(tally, q.Facets)}
	for _, candidate := range page {
		d, err := load(matches[candidate.ID].body)
		if err != nil {
			return nil, err
		}
		result.Hits = append(result.Hits, newHit(&d, matcher, candidate.Score))
	}
	return result, nil
}

// totals returns the number of all documents and the mean length of their texts.
func (c *catalog[B]) totals() (documents int64, meanBody float64) {
	var bytes int64
	for _, entries := range c.sources {
		for _, e := range entries {
			documents++
			bytes += int64(e.size)
		}
	}
	return documents, float64(bytes) / float64(max(documents, 1))
}

func passes(values []fulltext.Value, filters []Filter) bool {
	for _, f := range filters {
		if !slices.ContainsFunc(values, func(v fulltext.Value) bool { return v.Field == f.Field && slices.Contains(f.Values, v.Text) }) {
			return false
		}
	}
	return true
}

func rank[B any](q Query, matches []match[B], idfs []float64) (page []fulltext.Candidate, total int) {
	ranking := fulltext.Ranking{Newest: q.Sort == NewestFirst, Oldest: q.Sort == OldestFirst, Limit: q.Limit, Offset: q.Offset}
	for i, m := range matches {
		ranking.Add(fulltext.Candidate{ID: int64(i), Date: m.date, Score: fulltext.Score(m.termScores, idfs)})
	}
	return ranking.Page()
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

func newHit(d *Document, m *fulltext.Matcher, score float64) Hit {
	hit := d.Hit()
	hit.Score = score
	hit.Snippet.Text, hit.Snippet.Highlights = fulltext.Snippet(m, d.Text, fulltext.LanguagesOf(d.Language, d.Text), d.NoSnippet)
	return hit
}
