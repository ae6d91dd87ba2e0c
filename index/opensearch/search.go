package opensearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
)

// Search implements [index.Searcher]. It takes three requests or more, and each sees
// the writes up to its own time.
func (x *Index) Search(ctx context.Context, q index.Query) (*index.Result, error) {
	if err := cmp.Or(q.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	result, err := backend.Search(ctx, &search{Query: q, index: x, ids: map[string]int64{}}, q)
	return result, x.wrap(err)
}

// A search is the index as one query sees it.
type search struct {
	index.Query
	index *Index
	// names has the server's id of each document found, and ids their numbers.
	names []string
	ids   map[string]int64
}

func (s *search) send(ctx context.Context, r searchRequest) (searchAnswer, error) {
	return s.index.search(ctx, s.index.briefly(), r)
}

// distinct calls found with the values of a field in the documents that match q, and
// returns the number of those.
func distinct[T any](ctx context.Context, s *search, q query, of termsAggregation, found func(T)) (documents int, err error) {
	of.Size = window
	answer, err := s.send(ctx, searchRequest{Query: q, CountAll: true, Aggregations: map[string]aggregation{"values": {Terms: &of}}})
	for _, b := range answer.Aggregations["values"].Buckets {
		var value T
		if err := json.Unmarshal(b.Key, &value); err != nil {
			return 0, err
		}
		found(value)
	}
	return answer.Hits.Total.Value, err
}

// Statistics implements [fulltext.Index], with those of the documents in scope.
func (s *search) Statistics(ctx context.Context) (fulltext.Statistics, error) {
	var all fulltext.Languages
	documents, err := distinct(ctx, s, scope(s.Query), termsAggregation{Field: "languages"}, func(l fulltext.Languages) { all |= l })
	return fulltext.Statistics{Documents: int64(documents), Languages: all}, err
}

// Words implements [fulltext.Index]. Only documents in scope give any.
func (s *search) Words(ctx context.Context, f fulltext.WordFilter, found func(string)) error {
	pattern := ".." + literals([]string{f.Start}) + ".*"
	if f.Start == "" {
		var lengths []string
		for length := f.Shortest; length <= f.Longest; length++ {
			lengths = append(lengths, lengthMark(length))
		}
		pattern = literals(lengths) + ".*" + literals(f.Pieces) + ".*"
	}
	having := allOf(scope(s.Query), query{Regexp: map[string]string{"words": pattern}})
	_, err := distinct(ctx, s, having, termsAggregation{Field: "words", Include: pattern}, func(word string) {
		found(strings.TrimLeft(word, "0123456789"))
	})
	return err
}

// Count implements [fulltext.Index].
func (s *search) Count(ctx context.Context, items []fulltext.Item) ([]int64, error) {
	r := searchRequest{Query: scope(s.Query), Aggregations: map[string]aggregation{}}
	for n, item := range items {
		r.Aggregations[strconv.Itoa(n)] = aggregation{Filter: new(hasItem(item))}
	}
	answer, err := s.send(ctx, r)
	counts := make([]int64, len(items))
	for n := range counts {
		counts[n] = answer.Aggregations[strconv.Itoa(n)].Count
	}
	return counts, err
}

func sortBy(o fulltext.Order) []order {
	sort := append([]order{{"_score": {Order: "desc"}}}, byName...)
	switch { // undated documents come last in both
	case o.Newest:
		return append([]order{{"date": {Order: "desc"}}}, sort...)
	case o.Oldest:
		return append([]order{{"date": {Order: "asc"}}}, sort...)
	}
	return sort
}

// window is how far into the hits a server lets one request reach by default.
const window = 10_000

// Find implements [fulltext.Index].
func (s *search) Find(ctx context.Context, q *fulltext.Query, o fulltext.Order) (fulltext.Matches, error) {
	matches := fulltext.Matches{Tally: fulltext.NewTally(s.Facets)}
	r := searchRequest{Query: matching(q, filters(s.Query)), Sort: sortBy(o), CountAll: true, Stored: nothingStored, Values: []string{"listing"}}
	if o.Twins {
		r.Aggregations = sharedKeys()
	}
	for more := true; more; r.CountAll, r.Aggregations = false, nil {
		r.Size = min(o.Keep-len(matches.First), window)
		answer, err := s.send(ctx, r)
		if err != nil {
			return matches, err
		}
		if r.CountAll {
			matches.Total = answer.Hits.Total.Value
			if err := s.addTwins(ctx, &matches, r.Query, answer); err != nil {
				return matches, err
			}
			o.Keep += len(matches.Twins)
		}
		for _, h := range answer.Hits.Hits {
			id, err := s.idOf(h)
			if err != nil {
				return matches, err
			}
			matches.First, r.After = append(matches.First, fulltext.Candidate{ID: id, Score: h.Score, Listing: h.Values.Listing[0]}), h.Sort
		}
		more = len(answer.Hits.Hits) == r.Size && len(matches.First) < o.Keep
	}
	for name, counts := range matches.Tally {
		if err := s.index.count(ctx, r.Query, name, counts); err != nil {
			return matches, err
		}
	}
	return matches, nil
}

// idOf numbers a hit whose last sort values are its source and key.
func (s *search) idOf(h hit) (int64, error) {
	var source, key string
	n := len(h.Sort)
	if n < len(byName) || json.Unmarshal(h.Sort[n-2], &source) != nil || json.Unmarshal(h.Sort[n-1], &key) != nil {
		return 0, errors.New("the server's answer lacks a key")
	}
	name := idOf(backend.Digest(source, key))
	if _, ok := s.ids[name]; !ok {
		s.ids[name], s.names = int64(len(s.names)), append(s.names, name)
	}
	return s.ids[name], nil
}

// Load implements [fulltext.Corpus]. It applies the scope again, as an ACL may have
// changed since the document was found.
func (s *search) Load(ctx context.Context, ids []int64, found func(int64, *index.Document)) error {
	for group := range slices.Chunk(ids, documentsAtOnce) {
		names := make([]string, len(group))
		for i, id := range group {
			names[i] = s.names[id]
		}
		answer, err := s.send(ctx, searchRequest{Query: allOf(scope(s.Query), oneOf("_id", names)), Size: len(names), Source: hitSource})
		if err != nil {
			return err
		}
		for _, h := range answer.Hits.Hits {
			found(s.ids[idOf(backend.Digest(h.Source.Source, h.Source.Key))], h.Source.document())
		}
	}
	return nil
}
