package extract_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spinne/spinne/extract"
)

func fuzz(f *testing.F, mediaType string, mayFail bool) {
	all := extract.Settings{
		Title: "//h1", Content: "//main | //item", Drop: []string{"//nav"}, DropEmpty: "p|span", CDATA: true, NFKD: true,
		Fields: []extract.FieldRule{{Name: "n", XPath: "//b", Type: "number"}, {Name: "u", XPath: "//@href", Type: "url"}},
	}
	extractors := []extract.Extractor{extract.Default(), with(f, all), with(f, extract.Settings{DropTemplate: true})}
	f.Fuzz(func(t *testing.T, body []byte, truncated bool) {
		for i, e := range extractors {
			res, err := e.Extract(t.Context(), &extract.Input{URL: pageURL, MediaType: mediaType, Body: body, Truncated: truncated})
			if err != nil {
				if i == 0 && !mayFail {
					t.Fatal(err)
				}
				continue
			}
			texts := append(hiddenFromSnippets(res), res.Title, res.Text, res.Base, res.Canonical)
			end := 0
			for _, s := range res.Sections {
				if s.Start < end || s.Start >= len(res.Text) {
					t.Fatalf("the sections %v of %q are out of order", res.Sections, res.Text)
				}
				end = s.HeadingEnd
				texts = append(texts, res.Text[:s.Start], res.Text[s.Start:end], s.Fragment)
			}
			end = -1
			for _, s := range res.Template {
				if s.Start <= end || s.End <= s.Start || s.End-s.Start == len(res.Text) {
					t.Fatalf("the template %v of %q is out of order, empty or all", res.Template, res.Text)
				}
				end = s.End
				texts = append(texts, res.Text[s.Start:end])
			}
			for _, link := range res.Links {
				texts = append(texts, link.Href, link.Text)
			}
			for _, f := range res.Fields {
				texts = append(texts, res.Fields.Texts(f.Name)...)
			}
			for _, text := range append(texts, res.Warnings...) {
				if !utf8.ValidString(text) {
					t.Fatalf("%q is not UTF-8", text)
				}
			}
			if strings.Trim(res.Text, " \n") != res.Text || strings.Contains(res.Text, "\n\n") {
				t.Fatalf("%q has stray white space", res.Text)
			}
		}
	})
}

func FuzzHTML(f *testing.F) {
	f.Add([]byte(shop), false)
	f.Add([]byte(`<script type=application/ld+json>[{"@graph":[{"headline":"a","author":["b"]}]}]</script><meta http-equiv=refresh content="1;url='x">`), false)
	f.Add([]byte(`<section data-spinne-page=1><h1><a href=#>#</a>ä<a href=# class=headerlink>¶</a></h1><dl><dt id=a>b<dd>c</dl>d<h2 data-spinne-end=1>`), false)
	f.Add([]byte(`<nav>ä<a class=skip href=#a>b</a></nav><h1>c</h1><main><time datetime=2024-01-02>d<form>e</form></main><footer>f`), false)
	for _, c := range textCases {
		f.Add([]byte(c.html), true)
	}
	fuzz(f, "text/html", false)
}

func FuzzXML(f *testing.F) {
	f.Add([]byte(catalogue), false)
	f.Add([]byte(catalogue[:200]), true)
	fuzz(f, "application/xml", true)
}
