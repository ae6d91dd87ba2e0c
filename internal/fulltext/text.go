package fulltext

import (
	"iter"

	"github.com/spinne/spinne/index/field"
)

// A Part is one of the pieces of a document that rank differently.
type Part int

// The parts. The short ones come first, since only the first occurrences of a
// term are looked at.
const (
	Title Part = iota
	Fields
	Headings // of the sections; they are in the body too
	Body
	PartCount
)

// A Span is the bytes [Start, End) of a text.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Section is that of package index.
type Section struct {
	Start      int    `json:"start"`
	HeadingEnd int    `json:"heading_end"`
	Level      int    `json:"level,omitempty"`
	Fragment   string `json:"fragment,omitempty"`
	Page       int    `json:"page,omitempty"`
}

// The types of package index, which imports this one.
type (
	anySpan interface {
		~struct {
			Start int `json:"start"`
			End   int `json:"end"`
		}
	}
	anySection interface {
		~struct {
			Start      int    `json:"start"`
			HeadingEnd int    `json:"heading_end"`
			Level      int    `json:"level,omitempty"`
			Fragment   string `json:"fragment,omitempty"`
			Page       int    `json:"page,omitempty"`
		}
	}
)

// A Text is what can be searched in a document.
type Text struct {
	Title, Body string
	Fields      field.List
	Sections    []Section
	// Hidden are the spans of Body that no snippet shows, by their starts.
	Hidden    []Span
	Languages Languages
	// URL and Canonical are those of the document.
	URL, Canonical string

	template []Span // see [SetTemplate]
}

// NewText returns the text of a document in the language with the given BCP 47 tag.
// It leaves out sections that do not fit the body: a program may have cut that.
func NewText[Sec anySection, Sp anySpan](title, body, language string, fields field.List, sections []Sec, hidden []Sp) *Text {
	t := &Text{Title: title, Body: body, Fields: fields, Languages: LanguagesOf(language, body)}
	t.Sections = make([]Section, 0, len(sections))
	start := 0
	for _, s := range sections {
		if s := Section(s); start <= s.Start && s.Start <= s.HeadingEnd && s.HeadingEnd <= len(body) {
			t.Sections, start = append(t.Sections, s), s.Start
		}
	}
	for _, s := range hidden {
		t.Hidden = append(t.Hidden, Span(s))
	}
	return t
}

// sectionEnd returns where the section at i ends. The text before the first is at -1.
func (t *Text) sectionEnd(i int) int {
	if i+1 < len(t.Sections) {
		return t.Sections[i+1].Start
	}
	return len(t.Body)
}

// heading returns the heading of the section at i, as far as it lies in it.
func (t *Text) heading(i int) Span {
	return Span{t.Sections[i].Start, min(t.Sections[i].HeadingEnd, t.sectionEnd(i))}
}

// pieces yields the strings of a part. No phrase runs from one into the next.
func (t *Text) pieces(part Part) iter.Seq[string] {
	return func(yield func(string) bool) {
		if part == Title {
			if name := t.redirectName(); name != "" && !yield(name) {
				return
			}
		}
		switch part {
		case Title:
			for _, title := range append([]string{t.Title}, t.Fields.Texts(field.FileName)...) {
				if !yield(title) {
					return
				}
			}
		case Body:
			yield(t.Body)
		case Headings:
			for i := range t.Sections {
				if h := t.heading(i); h.Start < h.End && !yield(t.Body[h.Start:h.End]) {
					return
				}
			}
		default:
			t.fieldTexts(yield)
		}
	}
}

func (t *Text) fieldTexts(yield func(string) bool) {
	for _, f := range t.Fields {
		for _, v := range f.Values {
			if !yield(v.Text) {
				return
			}
			for _, a := range v.Annotations {
				if !a.Reference && !yield(a.Text) {
					return
				}
			}
		}
	}
}
