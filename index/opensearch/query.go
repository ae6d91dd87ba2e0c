package opensearch

import (
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
)

// A query is a node of the query language. One field is set; maps are keyed by
// the name of a field of the index.
type query struct {
	Bool         *boolQuery          `json:"bool,omitempty"`
	Best         *bestQuery          `json:"dis_max,omitempty"`
	Constant     *constantQuery      `json:"constant_score,omitempty"`
	Nested       *nestedQuery        `json:"nested,omitempty"`
	Exists       *fieldName          `json:"exists,omitempty"`
	Terms        map[string][]string `json:"terms,omitempty"`
	Range        map[string]bounds   `json:"range,omitempty"`
	Prefix       map[string]string   `json:"prefix,omitempty"`
	Phrase       map[string]phrase   `json:"match_phrase,omitempty"`
	PhrasePrefix map[string]phrase   `json:"match_phrase_prefix,omitempty"`
}

type (
	boolQuery struct {
		Must    []query `json:"must,omitempty"`
		Filter  []query `json:"filter,omitempty"`
		Should  []query `json:"should,omitempty"`
		MustNot []query `json:"must_not,omitempty"`
	}
	bestQuery struct {
		Queries []query `json:"queries"`
	}
	constantQuery struct {
		Filter query   `json:"filter"`
		Boost  float64 `json:"boost"`
	}
	nestedQuery struct {
		Path  string `json:"path"`
		Query query  `json:"query"`
	}
	fieldName struct {
		Field string `json:"field"`
	}
	bounds struct {
		From   *int64 `json:"gte,omitempty"`
		Below  *int64 `json:"lt,omitempty"`
		Format string `json:"format,omitempty"`
	}
	phrase struct {
		Query      string  `json:"query"`
		Boost      float64 `json:"boost,omitempty"`
		Expansions int     `json:"max_expansions,omitempty"`
	}
)

// An order has one entry, for the field to sort by.
type order map[string]struct {
	Order string `json:"order"`
}

func oneOf(field string, terms []string) query {
	return query{Terms: map[string][]string{field: terms}}
}

func allOf(filters ...query) query { return query{Bool: &boolQuery{Filter: filters}} }
func anyOf(queries ...query) query { return query{Bool: &boolQuery{Should: queries}} }

// anyDocument leaves out the tombstones.
func anyDocument() query { return query{Exists: &fieldName{"key"}} }

func fromSources(sources ...string) query {
	names := []string{}
	for _, name := range sources {
		if utf8.ValidString(name) { // JSON would make another name of it
			names = append(names, name)
		}
	}
	return oneOf("source", names)
}

// ACLFilter returns a query that matches exactly the documents that a reader with
// these principals may see. An application that sends its own queries to the
// index puts it into the "filter" of a "bool" query around them. Suggesters and
// global aggregations ignore every filter, and must not be used for readers.
func ACLFilter(principals ...acl.Principal) json.RawMessage {
	filter, _ := json.Marshal(admitting(principals)) // it holds only strings
	return filter
}

// admitting spells the test of a [backend.Access].
func admitting(principals []acl.Principal) query {
	held := backend.Held(principals)
	broken := &boolQuery{Filter: []query{oneOf("access.rules.if", held)}, MustNot: []query{oneOf("access.rules.then", held)}}
	return query{Bool: &boolQuery{
		Filter:  []query{oneOf("access.readers", held)},
		MustNot: []query{{Nested: &nestedQuery{"access.rules", query{Bool: broken}}}},
	}}
}

// scope matches the documents that the reader may see in the chosen sources.
func scope(q index.Query) query {
	visible := anyDocument()
	if !q.Unrestricted {
		visible = admitting(q.Principals)
	}
	if len(q.Sources) == 0 {
		return visible
	}
	return allOf(visible, fromSources(q.Sources...))
}

// parts are the fields that hold terms.
var parts = []struct {
	field  string
	weight float64
}{{"terms.title", fulltext.TitleWeight}, {"terms.fields", 1.4}, {"terms.text", 1}}

// hasReading matches a reading in one field. The server scores a prefix by the
// terms that it expands to, some of them from hidden documents, so that score is
// not used.
func hasReading(field string, r fulltext.Reading, weight float64) query {
	text := strings.Join(r.Terms, " ")
	switch {
	case !r.Prefix: // a phrase scores once for each of its words
		return query{Phrase: map[string]phrase{field: {Query: text, Boost: weight / float64(len(r.Terms))}}}
	case len(r.Terms) == 1:
		return query{Constant: &constantQuery{query{Prefix: map[string]string{field: text}}, weight}}
	}
	return query{Constant: &constantQuery{query{PhrasePrefix: map[string]phrase{field: {Query: text, Expansions: math.MaxInt32}}}, weight}}
}

// hasItem scores a document by the item's best reading.
func hasItem(item fulltext.Item, idf float64) query {
	best := &bestQuery{}
	for n, r := range item.Readings {
		var places []query
		for _, part := range parts {
			places = append(places, hasReading(part.field, r, idf*part.weight*fulltext.ReadingWeight(n)))
		}
		best.Queries = append(best.Queries, anyOf(places...))
	}
	return query{Best: best}
}

// matching returns the query for the matches of q, given the IDFs of its items.
func matching(q index.Query, parsed *fulltext.Query, idfs []float64) query {
	b := &boolQuery{Filter: []query{scope(q)}}
	for _, f := range q.Filters {
		labels := make([]string, len(f.Values))
		for i, text := range f.Values {
			labels[i] = label(fulltext.Value{Field: f.Field, Text: text})
		}
		b.Filter = append(b.Filter, oneOf("values", labels))
	}
	if !q.From.IsZero() {
		b.Filter = append(b.Filter, query{Range: map[string]bounds{"date": {From: new(fulltext.Date(q.From))}}})
	}
	if !q.To.IsZero() {
		b.Filter = append(b.Filter, query{Range: map[string]bounds{"date": {Below: new(fulltext.Date(q.To))}}})
	}
	for _, choice := range parsed.Required {
		var items []query
		for _, n := range choice {
			items = append(items, hasItem(parsed.Items[n], idfs[n]))
		}
		b.Must = append(b.Must, anyOf(items...))
	}
	for _, n := range parsed.Excluded {
		b.MustNot = append(b.MustNot, hasItem(parsed.Items[n], 1))
	}
	b.Should = together(parsed, idfs)
	return query{Bool: b}
}

// together adds to the score where items stand next to each other as in the query.
func together(parsed *fulltext.Query, idfs []float64) (bonuses []query) {
	const maxPairs = 16 // keeps the longest query under the server's 1,024 clauses
	ranked := parsed.Ranked()
	for i := 1; i < min(len(ranked), maxPairs+1); i++ {
		a, b := ranked[i-1], ranked[i]
		var places []query
		for _, r := range parsed.Adjacent(a, b) {
			for _, part := range parts {
				places = append(places, hasReading(part.field, r, 1))
			}
		}
		if places != nil {
			bonuses = append(bonuses, query{Constant: &constantQuery{anyOf(places...), fulltext.TogetherWeight * (idfs[a] + idfs[b])}})
		}
	}
	return bonuses
}
