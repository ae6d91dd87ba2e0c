package visit

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// The hashes are those that the first release stored. They never change.
func TestContentHashIsFrozen(t *testing.T) {
	for want, doc := range map[string]index.Document{
		"UwVKQYqeuSc7p18Atlyd": {},
		"wYMGbv5vUZ60nQTNH2z2": {URL: "https://example.com/", Title: "Tea & <cake>", Text: "Süß\n\xff", Language: "de", MediaType: "text/html"},
		"VviwzsUxTu6QIIKOLSYT": {Fields: field.List{}, NoSnippet: []index.Span{}, Chunks: []index.Chunk{}},
		"1OnUO/s74pMCjjDqXdy3": {Fields: field.List{{Name: "none"}, {Name: "empty", Values: []field.Value{}}}},
		"/WxdLrUR+j2fDSDHSP7o": {
			Title: "All", Text: "one two", NoSnippet: []index.Span{{Start: 0, End: 3}}, Truncated: true, Markdown: "# one",
			Chunks: []index.Chunk{{ID: "a", Text: "one"}, {ID: "b", Text: "two", Headings: []string{"one"}, Fragment: "top", Page: 2}},
			Fields: field.List{field.New("plain", "a", "b"), {Name: "price", Type: field.Number, Facet: true, Values: []field.Value{
				{Text: "1.5", Annotations: []field.Annotation{{Name: "unit", Text: "EUR"}, {Name: "of", Text: "key", Reference: true, Facet: true}}},
			}}},
		},
	} {
		if got := contentHash(&doc); got != want {
			t.Errorf("got %s, want %s for %+v", got, want, doc)
		}
	}
}

// changeEach changes one value after another below v, and calls changed after each.
func changeEach(v reflect.Value, path string, changed func(path string)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			changeEach(v.Field(i), path+"."+v.Type().Field(i).Name, changed)
		}
		return
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		changed(path)
		changeEach(v.Index(0), path+"[0]", changed)
		return
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(1)
	}
	changed(path)
}

func TestEveryExtractedFieldIsHashed(t *testing.T) {
	notExtracted := []string{"Source", "Key", "Version", "URL", "Modified", "ACL"}
	var doc index.Document
	last := contentHash(&doc)
	for f, v := range reflect.ValueOf(&doc).Elem().Fields() {
		if slices.Contains(notExtracted, f.Name) {
			continue
		}
		changeEach(v, fmt.Sprint("Document.", f.Name), func(path string) {
			now := contentHash(&doc)
			if now == last {
				t.Errorf("%s does not enter the hash: add it to the end of its hashed type, with omitzero", path)
			}
			last = now
		})
	}
}
