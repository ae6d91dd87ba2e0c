package extract

import (
	"bytes"
	"strings"
	"time"

	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract/internal/structure"
	"github.com/spinne/spinne/internal/dates"
	"github.com/spinne/spinne/internal/scan"
)

// A stamp is a date that an element gives for programs to read.
type stamp struct {
	value               string
	at                  int // the length of the text before it
	published, modified bool
	inContent           bool
}

// addStamp reads a time element, and the dates of microformats and microdata.
func (w *walker) addStamp(attr string) {
	const maxStamps = 100
	value := w.attr(attr)
	if value == "" || len(w.stamps) == maxStamps || w.off&offIndex != 0 {
		return
	}
	class, _ := w.Attr("class")
	property, _ := w.Attr("itemprop")
	_, isPubDate := w.Attr("pubdate")
	s := stamp{value: value, at: w.layout.text.Len(), inContent: w.layout.finder.InContent()}
	s.published = isPubDate || scan.HasToken(class, "published") || scan.HasToken(class, "dt-published") || bytes.Contains(property, []byte("datePublished"))
	s.modified = scan.HasToken(class, "updated") || scan.HasToken(class, "dt-updated") || bytes.Contains(property, []byte("dateModified"))
	if s.published || s.modified || w.Tag == atom.Time {
		w.stamps = append(w.stamps, s)
	}
}

// addStamps takes the dates that are the page's own, and not those of a sidebar.
// A time element that does not say what it is counts in a byline that is in the
// content, near the start or the only one.
func (m *metadata) addStamps(stamps []stamp, page *structure.Page) {
	const maxLead = 300
	var unnamed []stamp
	for _, s := range stamps {
		if !s.inContent && page.InTemplate(structure.Span{Start: s.at + 1, End: s.at + 2}) {
			continue
		}
		if s.published {
			m.published.add(fromElement, s.value)
		}
		if s.modified {
			m.modified.add(fromElement, s.value)
		}
		if !s.published && !s.modified {
			unnamed = append(unnamed, s)
		}
	}
	if len(unnamed) == 0 {
		return
	}
	first := unnamed[0]
	isPlaced := len(unnamed) == 1 || first.inContent || page.OwnBefore(first.at) <= maxLead
	if _, err := dates.Parse(first.value); isPlaced && isByline(page.Text, first.at) && err == nil && len(first.value) >= len(time.DateOnly) {
		m.published.add(fromUnnamed, first.value)
	}
}

// isByline reports whether the line in which text is added at an offset begins
// there, or is short and no sentence.
func isByline(text string, at int) bool {
	const maxBytes = 120
	if at == 0 || at == len(text) || text[at] == '\n' {
		return true
	}
	at++
	rest, _, _ := strings.Cut(text[at:], "\n")
	line := text[strings.LastIndexByte(text[:at], '\n')+1 : at+len(rest)]
	return len(line) <= maxBytes && !strings.HasSuffix(line, ".")
}

// dateOf returns the later of the fields "published" and "modified".
func dateOf(res *Result) (latest time.Time) {
	for _, name := range []string{"published", "modified"} {
		values := res.Fields.Texts(name)
		if len(values) == 0 {
			continue
		}
		if d, err := dates.Parse(values[0]); err == nil && d.Time.After(latest) {
			latest = d.Time
		}
	}
	return latest
}
