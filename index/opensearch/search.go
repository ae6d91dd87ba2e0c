package opensearch

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
)

// Search implements [index.Searcher]. It takes a request for the hits, one before
// that if the query has several words, and one or more for each facet. Each sees
// the writes up to its own time.
func (x *Index) Search(ctx context.Context, q index.Query) (*index.Result, error) {
	if err := cmp.Or(q.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	result, tally := &index.Result{}, fulltext.NewTally(q.Facets)
	if parsed := fulltext.Parse(q.Text); !parsed.Wordless {
		idfs, err := x.idfs(ctx, q, parsed)
		if err != nil {
			return nil, x.wrap(err)
		}
		matches := matching(q, parsed, idfs)
		if result, err = x.page(ctx, q, matches, fulltext.NewMatcher(parsed)); err != nil {
			return nil, x.wrap(err)
		}
		for name, counts := range tally {
			if err := x.count(ctx, matches, name, counts); err != nil {
				return nil, x.wrap(err)
			}
		}
	}
	result.Facets = backend.Facets(tally, q.Facets)
	return result, nil
}

// IDFs returns a weight for each item. It counts only documents in the
// reader's scope, so that no score tells what the others contain.
func (x *Index) idfs(ctx context.Context, q index.Query, parsed *fulltext.Query) ([]float64, error) {
	idfs, ranked := slices.Repeat([]float64{1}, len(parsed.Items)), parsed.Ranked()
	if len(ranked) < 2 {
		return idfs, nil
	}
	r := searchRequest{Query: scope(q), CountAll: true, Aggregations: map[string]aggregation{}}
	for _, n := range ranked {
		r.Aggregations[strconv.Itoa(n)] = aggregation{Filter: new(hasItem(parsed.Items[n], 1))}
	}
	answer, err := x.search(ctx, x.briefly(), r)
	for _, n := range ranked {
		idfs[n] = fulltext.IDF(answer.Aggregations[strconv.Itoa(n)].Count, int64(answer.Hits.Total.Value))
	}
	return idfs, err
}

func orderOf(s index.Sort) []order {
	sort := append([]order{{"_score": {Order: "desc"}}}, byName...)
	switch s { // undated documents come last in both
	case index.NewestFirst:
		return append([]order{{"date": {Order: "desc"}}}, sort...)
	case index.OldestFirst:
		return append([]order{{"date": {Order: "asc"}}}, sort...)
	}
	return sort
}

// window is how far into the hits a server lets one request reach by default.
const window = 10_000

// page returns the total and the hits that q asks for.
func (x *Index) page(ctx context.Context, q index.Query, matches query, matcher *fulltext.Matcher) (*index.Result, error) {
	result := &index.Result{}
	r := searchRequest{Query: matches, Sort: orderOf(q.Sort), CountAll: true}
	for skip, want := q.Offset, cmp.Or(q.Limit, 10); want > 0; r.CountAll = false {
		skipping := skip > window-documentsAtOnce || skip > 0 && r.After != nil
		if skipping {
			r.From, r.Size, r.Source, r.Stored = 0, min(skip, window), nil, nothingStored
		} else {
			r.From, r.Size, r.Source, r.Stored = skip, min(want, documentsAtOnce), hitSource, ""
		}
		answer, err := x.search(ctx, x.briefly(), r)
		if err != nil {
			return nil, err
		}
		if r.CountAll {
			result.Total = answer.Hits.Total.Value
		}
		hits := answer.Hits.Hits
		if skipping {
			skip -= len(hits)
		} else {
			skip, want = 0, want-len(hits)
			for _, h := range hits {
				result.Hits = append(result.Hits, backend.Hit(h.Source.document(), matcher, h.Score))
			}
		}
		if len(hits) < r.Size || q.Offset >= result.Total {
			break
		}
		r.After = hits[len(hits)-1].Sort
	}
	return result, nil
}
