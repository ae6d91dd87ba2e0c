package extract

import (
	"bytes"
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
// A time element that does not say what it is counts near the start, as a
// byline's, or if it is the only one.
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
	isByline := len(unnamed) == 1 || page.OwnBefore(first.at) <= maxLead
	if _, err := dates.Parse(first.value); isByline && err == nil && len(first.value) >= len(time.DateOnly) {
		m.published.add(fromUnnamed, first.value)
	}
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
