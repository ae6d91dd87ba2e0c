package elements

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract/internal/dom"
)

const (
	maxBorders = 16
	// edgeBytes is as much of a text's start or end as is looked at.
	edgeBytes = 32
)

// A gap is the tags since the last text. They are noted only while that may end
// in a letter or digit, and looked at only if the next begins with one.
type gap struct {
	before  []byte // nil if the word has ended
	borders []border
}

// A border is the start or the end of an inline element.
type border struct {
	element, parent Element
	isEnd           bool
}

func (s *Stack) cross(e *Element, isEnd bool) {
	switch {
	case e.Display == dom.Inline && len(s.gap.borders) < maxBorders:
		s.gap.borders = append(s.gap.borders, border{isEnd: isEnd})
		b := &s.gap.borders[len(s.gap.borders)-1]
		b.element = *e
		if len(s.open) > 0 {
			b.parent = *s.top()
		}
	case e.Display.EndsWord():
		s.gap.before = nil
	}
}

// Text takes a text as it is written, and reports whether it begins a new word
// although no space or block stands before it.
func (s *Stack) Text(text []byte) (apart bool) {
	if len(text) == 0 {
		return false
	}
	if len(s.open) > 0 && s.top().Display >= dom.Invisible {
		switch s.top().Tag {
		case atom.Style:
			s.sheets.add(text)
			return false
		case atom.Script, atom.Title, atom.Rt, atom.Rp:
			return false
		}
	}
	if s.gap.before != nil && len(s.gap.borders) > 0 && (mayBeLetter(text[0]) || text[0] == '&') {
		apart = s.parts(edge(s.gap.before[max(len(s.gap.before)-edgeBytes, 0):]), edge(text[:min(len(text), edgeBytes)]))
	}
	s.gap.before, s.gap.borders = nil, s.gap.borders[:0]
	if last := text[len(text)-1]; mayBeLetter(last) || last == ';' {
		s.gap.before = text
	}
	return apart
}

func mayBeLetter(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c >= utf8.RuneSelf }

func edge(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

func isInWord(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

// parts judges the gap between two texts.
func (s *Stack) parts(before, after []byte) bool {
	left := before[len(bytes.TrimRightFunc(before, isInWord)):]
	right := after[:len(after)-len(bytes.TrimLeftFunc(after, isInWord))]
	if len(left) == 0 || len(right) == 0 {
		return false
	}
	// A letter by itself is an initial, or one of a word that is set letter by letter.
	first, size := utf8.DecodeRune(left)
	isInitial := size == len(bytes.TrimSpace(before)) && unicode.IsLetter(first) && !startsUpper(right)
	for i := range s.gap.borders {
		b := &s.gap.borders[i]
		if b.setsOff(left, right) || (!isInitial && s.isBox(b)) {
			return true
		}
	}
	return !s.inCode() && s.looksApart(left, right)
}

func startsUpper(word []byte) bool {
	first, _ := utf8.DecodeRune(word)
	return unicode.IsUpper(first)
}

// setsOff reports whether the element is no part of a word by its kind. A
// footnote's mark is none, but the ends of 1st, m2 and CO2 are.
func (b *border) setsOff(left, right []byte) bool {
	last, _ := utf8.DecodeLastRune(left)
	next, _ := utf8.DecodeRune(right)
	length := utf8.RuneCount(left)
	switch b.element.Tag {
	case atom.Q:
		return true
	case atom.Sup:
		isEnding := unicode.IsLower(next) && (unicode.IsDigit(last) || length == 1 || unicode.IsUpper(last))
		isPower := length <= 2 && unicode.IsLetter(last) && (string(right) == "2" || string(right) == "3")
		return b.isEnd || (!isEnding && !isPower)
	case atom.Sub:
		return !b.isEnd && length > 3 && unicode.IsLower(last)
	}
	return false
}

func (s *Stack) inCode() bool {
	return slices.ContainsFunc(s.open, func(e Element) bool {
		return e.Tag == atom.Pre || e.Tag == atom.Code || e.Tag == atom.Tt || e.Tag == atom.Samp
	})
}

// looksApart guesses what style sheets in other files do. Where one element ends
// and the next begins, two links are two words, as are a word and its correction.
// Between two that have classes, a capital or a digit begins a word.
func (s *Stack) looksApart(left, right []byte) bool {
	find := func(isEnd bool, tags ...atom.Atom) *Element {
		for i := range s.gap.borders {
			if b := &s.gap.borders[i]; b.isEnd == isEnd && (tags == nil || slices.Contains(tags, b.element.Tag)) {
				return &b.element
			}
		}
		return nil
	}
	if find(true) == nil || find(false) == nil {
		return false
	}
	if ended, begun := find(true, atom.A), find(false, atom.A); ended != nil && begun != nil {
		return !bytes.Equal(ended.attr("href"), begun.attr("href"))
	}
	if find(true, atom.Del, atom.S, atom.Strike) != nil && find(false, atom.Del, atom.S, atom.Strike) == nil {
		return true
	}
	isStyled := func(isEnd bool) bool {
		return slices.ContainsFunc(s.gap.borders, func(b border) bool { return b.isEnd == isEnd && len(b.element.attr("class")) > 0 })
	}
	if !isStyled(true) || !isStyled(false) {
		return false
	}
	last, _ := utf8.DecodeLastRune(left)
	next, _ := utf8.DecodeRune(right)
	beginsWord := startsUpper(right) && (!unicode.IsUpper(last) || bytes.ContainsFunc(right, unicode.IsLower))
	isCount := unicode.IsLower(last) && unicode.IsDigit(next)
	return (beginsWord || isCount) && utf8.RuneCount(left) > 1
}
