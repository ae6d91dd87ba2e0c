package indextest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// TestSearcher checks an [index.Searcher]: queries, ranking, snippets, filters,
// facets and, with random ACLs and readers, that it shows exactly what package
// acl allows. open returns a new, empty index for each subtest, and closes it
// with t.Cleanup. A write must be searchable as soon as it returns.
//
// What came with [index.MatchBest] is checked only in a back end whose results say
// that it matched so: corrections, sections, further languages, templates, listings, twins,
// built-in facets, and that hidden documents change none of them.
func TestSearcher(t *testing.T, open func(t *testing.T) Index) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, Index)
	}{
		{"GetAndScan", getAndScan},
		{"Syntax", syntax},
		{"AnyTextIsAQuery", anyText},
		{"Languages", languages},
		{"Ranking", ranking},
		{"Snippets", snippets},
		{"NoSnippet", noSnippet},
		{"Paging", paging},
		{"FieldsAndFacets", fieldsAndFacets},
		{"Dates", dates},
		{"Sources", sources},
		{"RandomACLs", randomACLs},
		{"ManyGroupsAndACLs", manyGroups},
		{"ScoresKeepSecrets", scoresKeepSecrets},
		{"OddValues", oddValues},
		{"LongDocument", longDocument},
		{"LongestQuery", longestQuery},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, open(t)) })
	}
	t.Run("BestMatch", func(t *testing.T) { testBestMatch(t, open) })
}

func getAndScan(t *testing.T, x Index) {
	first := with(page("z", ""), func(d *index.Document) { d.Source, d.ACL = "a", nil })
	upsert(t, x, page("z", ""), whole(), first)
	staff := []acl.Principal{"STAFF"}
	for range 2 { // what the caller does to a result stays out of the index
		got, err := x.Get(t.Context(), index.Lookup{Source: source, Key: whole().Key, Principals: staff})
		must(t, err)
		equalDocuments(t, got, whole())
		got.Fields[0].Values[0].Text, got.ACL[0][1].Principal = "changed", "changed"
		search(t, x, index.Query{Text: "first", Principals: staff}).Hits[0].Fields[0].Name = "changed"
	}
	for _, l := range []index.Lookup{{Source: source, Key: whole().Key}, {Source: source, Key: "missing"}, {Source: "a", Key: "z", Principals: staff}} {
		if d, err := x.Get(t.Context(), l); d != nil || !errors.Is(err, index.ErrNotFound) {
			t.Errorf("Get(%+v) = %v, %v, want ErrNotFound", l, d, err)
		}
	}
	for name, want := range map[string][]*index.Document{"": {first, whole(), page("z", "")}, "a": {first}, "none": nil} {
		var got []*index.Document
		for d, err := range x.ScanUnrestricted(t.Context(), name) {
			must(t, err)
			got = append(got, d)
		}
		if len(got) != len(want) {
			t.Fatalf("ScanUnrestricted(%q) yields %d documents, want %d", name, len(got), len(want))
		}
		for i := range got {
			equalDocuments(t, got[i], want[i])
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := x.Search(ctx, index.Query{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Search: %v, want context.Canceled", err)
	}
}

func paging(t *testing.T, x Index) {
	var docs []*index.Document
	for i := range 47 {
		docs = append(docs, with(page(fmt.Sprint(i), "same words"), func(d *index.Document) { d.Modified = day(1 + i%3) }))
	}
	upsert(t, x, docs...)
	for _, q := range []index.Query{{}, {Text: "words"}, {Text: "words", Sort: index.NewestFirst}} {
		var paged []string
		for q.Offset = 0; q.Offset < 60; q.Offset += 10 {
			result := search(t, x, q)
			equal(t, "the total", result.Total, len(docs))
			equal(t, "hits on a page", len(result.Hits), max(0, min(10, len(docs)-q.Offset)))
			paged = append(paged, keysOf(result)...)
		}
		q.Offset, q.Limit = 0, math.MaxInt
		equal(t, "all pages", paged, keysOf(search(t, x, q)))
		equal(t, "distinct hits", len(slices.Compact(slices.Sorted(slices.Values(paged)))), len(docs))
	}
	equal(t, "hits past the end", len(search(t, x, index.Query{Limit: math.MaxInt, Offset: math.MaxInt}).Hits), 0)
	for _, q := range []index.Query{{Limit: -1}, {Offset: -1}, {Sort: 99}} {
		if _, err := x.Search(t.Context(), q); err == nil {
			t.Errorf("%+v gives no error", q)
		}
	}
}

func fieldsAndFacets(t *testing.T, x Index) {
	having := func(key string, fields ...field.Field) *index.Document {
		return with(page(key, "report"), func(d *index.Document) { d.Fields = fields })
	}
	author := field.Field{Name: "author", Values: []field.Value{{Text: "Jo Miller", Annotations: []field.Annotation{
		{Name: "team", Text: "Sales", Facet: true}, {Name: "room", Text: "Attic"}, {Name: "profile", Text: "jo", Reference: true},
	}}}}
	a := having("a", field.New("tag", "red wine", "blue"), field.New("tag", "blue"), author)
	upsert(t, x, a, having("b", field.New("tag", "blue"), field.New("team", "Sales")), having("c", field.New("tag", "Blue")), having("d"))

	filter := func(name string, values ...string) index.Filter { return index.Filter{Field: name, Values: values} }
	filtered := func(filters ...index.Filter) index.Query { return index.Query{Filters: filters} }
	finds(t, x, filtered(filter("tag", "blue")), "a", "b")
	finds(t, x, filtered(filter("tag", "Blue", "red wine")), "a", "c")
	finds(t, x, filtered(filter("tag", "blue"), filter("author", "Jo Miller")), "a")
	finds(t, x, filtered(filter("team", "Sales")), "a", "b")
	for _, f := range []index.Filter{filter("tag", "red"), filter("Tag", "blue"), filter("ta", "gblue"), filter("tag"), filter("room", "Attic")} {
		finds(t, x, filtered(f))
	}

	finds(t, x, index.Query{Text: `"wine blue"`}) // two values are no phrase
	finds(t, x, index.Query{Text: "attic"}, "a")
	if result := finds(t, x, index.Query{Text: `report miller "red wine"`}, "a"); len(result.Hits) == 1 {
		equal(t, "the hit's fields", result.Hits[0].Fields, a.Fields)
	}

	counts := func(q index.Query) string { return fmt.Sprint(search(t, x, q).Facets) }
	equal(t, "facets", counts(index.Query{Text: "report", Limit: 1, Facets: []string{"team", "tag", "none", "team"}}),
		"[{team [{Sales 2}]} {tag [{blue 2} {Blue 1} {red wine 1}]} {none []} {team [{Sales 2}]}]")
	equal(t, "filtered facets", counts(index.Query{Filters: []index.Filter{filter("tag", "Blue")}, Facets: []string{"tag"}}), "[{tag [{Blue 1}]}]")
	equal(t, "facets without a match", counts(index.Query{Text: "absent", Facets: []string{"tag"}}), "[{tag []}]")

	upsert(t, x, having("a", field.New("tag", "green")))
	finds(t, x, filtered(filter("tag", "blue")), "b")
	equal(t, "facets after a change", counts(index.Query{Facets: []string{"tag"}}), "[{tag [{Blue 1} {blue 1} {green 1}]}]")
}

func dates(t *testing.T, x Index) {
	on := func(key string, n int) *index.Document {
		return with(page(key, "news"), func(d *index.Document) { d.Modified = day(n) })
	}
	upsert(t, x, on("second", 2), page("undated", "news"), on("third", 3), on("first", 1), on("1950s", -26000))
	equal(t, "newest first", keysOf(search(t, x, index.Query{Text: "news", Sort: index.NewestFirst})), []string{"third", "second", "first", "1950s", "undated"})
	equal(t, "oldest first", keysOf(search(t, x, index.Query{Sort: index.OldestFirst})), []string{"1950s", "first", "second", "third", "undated"})
	finds(t, x, index.Query{From: day(2)}, "second", "third")
	finds(t, x, index.Query{Text: "news", To: day(2)}, "1950s", "first")
	finds(t, x, index.Query{From: day(2), To: day(3)}, "second")
	finds(t, x, index.Query{From: day(3), To: day(1)})
}

func sources(t *testing.T, x Index) {
	for _, name := range []string{"one", "One", `one" OR "two`, "two"} {
		upsert(t, x, with(page(name, "shared"), func(d *index.Document) { d.Source = name }))
	}
	finds(t, x, index.Query{Text: "shared", Sources: []string{"one"}}, "one")
	finds(t, x, index.Query{Sources: []string{"two", "One", "two", "absent"}}, "two", "One")
	finds(t, x, index.Query{Unrestricted: true, Sources: []string{`one" OR "two`}}, `one" OR "two`)
	finds(t, x, index.Query{Sources: []string{""}})
}
