package fulltext

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lengths in bytes.
const (
	snippetLength = 240
	snippetReach  = 170 // from the first highlight that chose the passage to the last
	longestWord   = 30  // that a snippet's edge moves to avoid cutting
	ellipsis      = "…"
)

// An Excerpt is what a hit shows of a document's best section.
type Excerpt struct {
	Snippet    string
	highlights []Span
	Headings   []string
	Fragment   string
	Page       int
	// Duplicates is the number of twins that the hit stands for besides its own document.
	Duplicates int
}

// Highlights returns where the query's items are in the snippet.
func Highlights[S anySpan](e Excerpt) (spans []S) {
	for _, s := range e.highlights {
		spans = append(spans, S(s))
	}
	return spans
}

// visible yields the stretches of a span of the body that are not hidden.
func (t *Text) visible(in Span) iter.Seq[Span] { return outside(t.Hidden, in) }

// outside yields the stretches of a span that are in none of others, which go by their starts.
func outside(others []Span, in Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		from := in.Start
		for _, hidden := range others {
			if hidden.Start >= in.End {
				break
			}
			if from < hidden.Start && !yield(Span{from, hidden.Start}) {
				return
			}
			from = max(from, hidden.End)
		}
		if from < in.End {
			yield(Span{from, in.End})
		}
	}
}

// excerpt takes, from the section at an index, the first passage that has the most
// of the query's items, or else its start.
func (s *sectionScorer) excerpt(t *Text, at int) (e Excerpt) {
	section := Span{0, t.sectionEnd(at)}
	if at < 0 && len(t.Sections) > 0 && s.bestPassage(t, section).worth == 0 {
		at = 0 // nothing stands before it
	}
	if at >= 0 {
		e.Headings, e.Fragment = t.path(at)
		e.Page = t.Sections[at].Page
		// Headings in a row share the text below them.
		last := at
		for last+1 < len(t.Sections) && strings.TrimSpace(t.ownText(Span{t.heading(last).End, t.sectionEnd(last)})) == "" {
			last++
		}
		section = Span{t.Sections[at].Start, t.sectionEnd(last)}
	}
	e.Snippet = s.bestPassage(t, section).render()
	e.highlights = s.highlights(e.Snippet, t.Languages)
	return e
}

// A passage is the core of a snippet, inside a stretch of visible text.
type passage struct {
	text  string
	core  Span
	worth float64 // 0 for blank text
}

func (s *sectionScorer) bestPassage(t *Text, in Span) (best passage) {
	in.End = min(in.End, in.Start+maxExamined)
	for visible := range t.visible(in) {
		if p := s.bestPassageOf(t.ownText(visible), t.Languages); p.worth > best.worth {
			best = p
		}
	}
	return best
}

// shown reports whether an item is worth a highlight.
func (item *Item) shown() bool { return !item.excluded && !item.filler && !item.hint && !item.idle }

func (s *sectionScorer) bestPassageOf(text string, languages Languages) passage {
	best := passage{text: strings.TrimSpace(text)}
	if best.text == "" {
		return best
	}
	best.worth = 1
	items, most := s.query.Items, best.worth
	for n := range items {
		if items[n].shown() {
			most += items[n].Weight
			most += items[n].Weight
		}
	}
	if most == best.worth {
		return best
	}
	// The latest occurrence of each item. One that is the word itself counts twice.
	latest := make([]struct{ loose, whole Span }, len(items))
	s.matcher.find(best.text, languages, false, func(o occurrence) bool {
		if !items[o.item].shown() {
			return true
		}
		latest[o.item].loose = o.Span
		if items[o.item].Readings[o.reading].Weight == asTyped {
			latest[o.item].whole = o.Span
		}
		p := passage{best.text, o.Span, 1}
		for n := range latest {
			for _, seen := range [...]Span{latest[n].loose, latest[n].whole} {
				if seen.End > 0 && (o.End-seen.Start <= snippetReach || seen == o.Span) {
					p.core.Start = min(p.core.Start, seen.Start)
					p.worth += items[n].Weight
				}
			}
		}
		if p.worth > best.worth {
			best = p
		}
		return best.worth < most
	})
	return best
}

// render widens a passage to the length of a snippet.
func (p passage) render() string {
	p.core.End = min(p.core.End, p.core.Start+4*snippetLength)
	spare := max(0, snippetLength-(p.core.End-p.core.Start))
	start := max(0, min(p.core.Start-spare/3, len(p.text)-snippetLength))
	end := min(len(p.text), max(start+snippetLength, p.core.End))
	if start > 0 {
		if i := strings.IndexFunc(p.text[start:min(start+longestWord, p.core.Start)], unicode.IsSpace); i >= 0 {
			start += i
		}
	}
	if from := max(end-longestWord, p.core.End); end < len(p.text) {
		if i := strings.LastIndexFunc(p.text[from:end], unicode.IsSpace); i >= 0 {
			end = from + i
		}
	}
	for start < end && !utf8.RuneStart(p.text[start]) {
		start++
	}
	text := oneLine(p.text[start:end])
	if start > 0 {
		text = ellipsis + " " + text
	}
	if end < len(p.text) {
		text += " " + ellipsis
	}
	return text
}

// oneLine leaves single spaces between words. Control characters could steer a terminal.
func oneLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Join(words, " ")
}

func (s *sectionScorer) highlights(text string, languages Languages) []Span {
	var spans, merged []Span
	s.matcher.find(text, languages, false, func(o occurrence) bool {
		if s.query.Items[o.item].shown() {
			spans = append(spans, o.Span)
		}
		return true
	})
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
