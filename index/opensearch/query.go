package opensearch

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
)

// A query is a node of the query language. One field is set; maps are keyed by
// the name of a field of the index.
type query struct {
	Bool         *boolQuery          `json:"bool,omitempty"`
	Best         *bestQuery          `json:"dis_max,omitempty"`
	Boosting     *boostingQuery      `json:"boosting,omitempty"`
	Constant     *constantQuery      `json:"constant_score,omitempty"`
	Nested       *nestedQuery        `json:"nested,omitempty"`
	Exists       *fieldName          `json:"exists,omitempty"`
	Terms        map[string][]string `json:"terms,omitempty"`
	Range        map[string]bounds   `json:"range,omitempty"`
	Regexp       map[string]string   `json:"regexp,omitempty"`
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
	boostingQuery struct {
		Positive query   `json:"positive"`
		Negative query   `json:"negative"`
		Boost    float64 `json:"negative_boost"`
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
		Analyzer   string  `json:"analyzer"`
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
