package indextest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spinne/spinne/index"
)

// addSection appends a heading and the text below it to d.
func addSection(d *index.Document, s index.Section, heading, text string) {
	s.Start, s.HeadingEnd = len(d.Text), len(d.Text)+len(heading)
	d.Text, d.Sections = d.Text+heading+"\n"+text+"\n", append(d.Sections, s)
}

func sections(t *testing.T, x Index) {
	filler := strings.Repeat("lorem ipsum dolor ", 30)
	manual := titled("manual", "Handbook", "Contents: Parking, Bicycles, date.parse, time.parse\n")
	addSection(manual, index.Section{Level: 1, Fragment: "top"}, "Office", filler)
	addSection(manual, index.Section{Level: 2, Fragment: "parking"}, "Parking", "Use the garage. "+filler)
	addSection(manual, index.Section{Level: 3}, "Bicycles", filler+"The racks are outside.")
	addSection(manual, index.Section{Level: 2, Fragment: "date"}, "date", filler)
	addSection(manual, index.Section{Level: 7, Fragment: "date.parse"}, "parse(text)", "Reads a day.")
	addSection(manual, index.Section{Level: 2, Fragment: "time"}, "time", filler)
	addSection(manual, index.Section{Level: 7, Fragment: "time.parse"}, "parse(text)", "Reads an hour.")
	addSection(manual, index.Section{Level: 2, Fragment: "last"}, "Secret plan", "Merger")
	secret := strings.Index(manual.Text, "Secret plan")
	manual.NoSnippet = []index.Span{{Start: secret, End: secret + len("Secret plan")}}
	file := page("file", "")
	addSection(file, index.Section{Page: 1, Fragment: "page=1"}, "", filler)
	addSection(file, index.Section{Page: 2, Fragment: "page=2"}, "", "Invoices")
	cut := page("cut", "Shortened") // by a program that knows nothing of sections
	cut.Sections = []index.Section{{Start: 20, HeadingEnd: 30, Level: 1, Fragment: "gone"}, {Start: -1}}
	upsert(t, x, manual, file, cut, page("mention", "Bicycles, bicycles and parking"))
	if d, err := x.Get(t.Context(), index.Lookup{Source: source, Key: "file"}); err == nil && d.Sections == nil {
		t.Skip("the back end does not keep sections")
	}

	for text, want := range map[string]string{
		"parking":    "manual#parking 0 [Office Parking] [Parking] Use the garage.",
		"bicycles":   "manual#parking 0 [Office Parking Bicycles] [Bicycles] lorem",
		"racks":      "manual#parking 0 [Office Parking Bicycles] … ",
		"time parse": "manual#time.parse 0 [Office time parse(text)] [parse](text) Reads an hour.",
		"handbook":   "manual#top 0 [Office] Office lorem",
		"contents":   "manual# 0 [] [Contents]: Parking",
		"merger":     "manual#last 0 [Office] [Merger]",
		"invoice":    "file#page=2 2 [] [Invoices]",
		"shortened":  "cut# 0 [] [Shortened]",
	} {
		for _, match := range []index.Match{index.MatchExact, index.MatchBest} {
			hit := search(t, x, index.Query{Text: text, Match: match}).Hits[0]
			got := fmt.Sprintf("%s#%s %d %v %s", hit.Key, hit.Fragment, hit.Page, hit.Headings, bracketed(hit.Snippet))
			if !strings.HasPrefix(got, want) || strings.Contains(hit.URL, "#") {
				t.Errorf("%q leads to %s:\n got %s\nwant %s", text, hit.URL, got, want)
			}
		}
	}
}
