package page

import (
	"slices"
	"strings"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// A Mapping shows the URLs in one folder under another. Neither ends in a slash.
type Mapping struct{ from, to string }

// NewMapping returns the mapping between two clean URLs.
func NewMapping(from, to string) Mapping {
	return Mapping{strings.TrimSuffix(from, "/"), strings.TrimSuffix(to, "/")}
}

// Mappings are tried in order.
type Mappings []Mapping

func move(url, from, to string) (string, bool) {
	rest, ok := strings.CutPrefix(url, from)
	return to + rest, ok && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
}

func (ms Mappings) shown(url string) string {
	for _, m := range ms {
		if moved, ok := move(url, m.from, m.to); ok {
			return moved
		}
	}
	return url
}

// Crawled returns the URL that is shown as the given one.
func (ms Mappings) Crawled(url string) string {
	for _, m := range ms {
		if moved, ok := move(url, m.to, m.from); ok {
			return moved
		}
	}
	return url
}

func (ms Mappings) apply(doc *index.Document) {
	if len(ms) == 0 {
		return
	}
	doc.URL, doc.Fields = ms.shown(doc.URL), doc.Fields.Clone()
	doc.Canonical = ms.shown(doc.Canonical)
	for _, f := range doc.Fields {
		for i := 0; f.Type == field.URL && i < len(f.Values); i++ {
			f.Values[i].Text = ms.shown(f.Values[i].Text)
		}
	}
	var pairs []string
	for _, m := range ms {
		pairs = append(pairs, "]("+m.from+"/", "]("+m.to+"/", "]("+m.from+")", "]("+m.to+")")
	}
	links := strings.NewReplacer(pairs...)
	doc.Markdown, doc.Chunks = links.Replace(doc.Markdown), slices.Clone(doc.Chunks)
	for i, chunk := range doc.Chunks {
		doc.Chunks[i].Text = links.Replace(chunk.Text)
	}
}
