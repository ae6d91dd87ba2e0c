package opensearch

import (
	"math"
	"slices"
	"strings"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/internal/fulltext"
)

// A server takes 1,024 clauses in a query. So a group of readings is one clause for
// each field, however many languages it is in.

// parts are the fields that hold terms. The headings are in the text too.
var parts = []struct {
	field  string
	weight float64
}{{"terms.title", fulltext.TitleWeight}, {"terms.fields", 1.4}, {body, 1}}

const headings, body = "terms.headings", "terms.text"

func constant(filter query, score float64) query {
	return query{Constant: &constantQuery{filter, score}}
}

// hasGroup matches any of a group of readings in one field. The server scores a
// prefix by the terms that it expands to, some of them from hidden documents, so that
// score is not used.
func hasGroup(field string, group []fulltext.Reading, weight float64) query {
	places := make([][]string, len(group[0].Terms))
	words := make([]string, len(places))
	for i := range places {
		for _, r := range group {
			for _, term := range r.Choices(i) {
				if !slices.Contains(places[i], term) {
					places[i] = append(places[i], term)
				}
			}
		}
		words[i] = strings.Join(places[i], "|")
	}
	p := phrase{Query: strings.Join(words, " "), Analyzer: "spinne_terms"}
	switch {
	case !group[0].Prefix:
		p.Boost = weight / float64(len(places)) // a phrase scores once for each of its words
		return query{Phrase: map[string]phrase{field: p}}
	case len(places) > 1:
		p.Expansions = math.MaxInt32
		return constant(query{PhrasePrefix: map[string]phrase{field: p}}, weight)
	case len(places[0]) > 1:
		return constant(query{Regexp: map[string]string{field: literals(places[0]) + ".*"}}, weight)
	}
	return constant(query{Prefix: map[string]string{field: p.Query}}, weight)
}

// literals returns Lucene's regular expression for any of some terms, which hold no quotes.
func literals(terms []string) string { return `("` + strings.Join(terms, `"|"`) + `")` }

// hasItem scores a document by the item's best group of readings.
func hasItem(item fulltext.Item) query {
	if len(item.Readings) == 0 {
		return anyDocument()
	}
	if terms := item.Readings[0].Terms; fulltext.IsEntry(terms[0]) {
		return oneOf("words", []string{wordOf(terms[0])})
	}
	best := &bestQuery{}
	for first, group := range item.Groups() {
		weight := item.Weight * group[0].Weight
		if group[0].Template {
			best.Queries = append(best.Queries, hasGroup(body, group, weight))
			continue
		}
		var places []query
		for _, part := range parts {
			places = append(places, hasGroup(part.field, group, weight*part.weight))
		}
		if first == 0 {
			places = append(places, constant(hasGroup(headings, group, 1), weight*fulltext.HeadingWeight))
		}
		best.Queries = append(best.Queries, anyOf(places...))
	}
	return query{Best: best}
}

// filters are what a match must meet besides having the words.
func filters(q index.Query) []query {
	all := []query{scope(q)}
	for _, f := range q.Filters {
		labels := make([]string, len(f.Values))
		for i, text := range f.Values {
			labels[i] = label(fulltext.Value{Field: f.Field, Text: text})
		}
		all = append(all, oneOf("values", labels))
	}
	if !q.From.IsZero() {
		all = append(all, query{Range: map[string]bounds{"date": {From: new(fulltext.Date(q.From))}}})
	}
	if !q.To.IsZero() {
		all = append(all, query{Range: map[string]bounds{"date": {Below: new(fulltext.Date(q.To))}}})
	}
	return all
}

// matching returns the query for the matches of q among those of filters.
func matching(q *fulltext.Query, filters []query) query {
	each := func(numbers []int) (items []query) {
		for _, n := range numbers {
			items = append(items, hasItem(q.Items[n]))
		}
		return items
	}
	b := &boolQuery{Filter: filters, MustNot: each(q.Excluded), Should: append(each(q.Optional()), together(q)...)}
	for _, choice := range q.Required {
		b.Must = append(b.Must, anyOf(each(choice)...))
	}
	return query{Boosting: &boostingQuery{query{Bool: b}, oneOf("listing", []string{"true"}), fulltext.ListingWeight}}
}

// together adds to the score where items stand next to each other as in the query.
func together(q *fulltext.Query) (bonuses []query) {
	const maxPairs = 16
	ranked := q.Ranked()
	for i := 1; i < min(len(ranked), maxPairs+1); i++ {
		a, b := ranked[i-1], ranked[i]
		phrases := q.Adjacent(a, b)
		if phrases == nil {
			continue
		}
		var places []query
		for _, part := range parts {
			places = append(places, hasGroup(part.field, phrases, 1))
		}
		bonuses = append(bonuses, constant(anyOf(places...), fulltext.TogetherWeight*(q.Items[a].Weight+q.Items[b].Weight)))
	}
	return bonuses
}
