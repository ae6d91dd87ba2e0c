package fulltext

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A Matcher finds a query's items in text, with the same outcome as looking up
// the terms of an [Analyzer]. It is not safe for concurrent use.
//
// Each word of the query has a bit. For each reading, a state has the bits of
// the words up to which a phrase has matched so far (the shift-and algorithm).
type Matcher struct {
	query       *Query
	first, last uint64 // the bits of the items' first and last words
	itemAt      [maxQueryWords]int
	// wanted has the query's terms by language and first byte after the tag.
	wanted  [languageCount]map[byte][]wantedTerm
	initial [256]bool
	stops   [256]bool // for scanner.skip, to reach the first word of an item
	known   [languageCount]map[string]wordBits

	scanner scanner
	spelled []byte
}

type wantedTerm struct {
	term    string
	prefix  bool
	lead    string // every word that has the term starts with this
	reading int
	bit     uint64
}

// wordBits says, for each reading, which words of the query a word matches.
type wordBits [readingCount]uint64

// NewMatcher returns a matcher for q.
func NewMatcher(q *Query) *Matcher {
	m := &Matcher{query: q}
	for l := range languageCount {
		m.wanted[l], m.known[l] = map[byte][]wantedTerm{}, map[string]wordBits{}
	}
	bit := 0
	for n, item := range q.Items {
		length := len(item.Readings[0].Terms)
		for r, reading := range item.Readings {
			l := min(language(r), de)
			for i, term := range reading.Terms {
				// A stem differs from the start of its word in two letters at most.
				lead := term[1:max(2, len(term)-2)]
				m.wanted[l][lead[0]] = append(m.wanted[l][lead[0]], wantedTerm{term, reading.Prefix && i == length-1, lead, r, 1 << (bit + i)})
				if m.initial[lead[0]] = true; i == 0 {
					m.stops[lead[0]] = true
				}
			}
		}
		m.first |= 1 << bit
		bit += length
		m.last |= 1 << (bit - 1)
		m.itemAt[bit-1] = n
	}
	for c := range m.stops {
		m.stops[c] = m.stops[c] || c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' && m.stops[asciiFold[c]]
	}
	return m
}

// An occurrence is a place where a text has an item.
type occurrence struct {
	item, reading int
	word          int // the number of words before it
	start, end    int
}

// find calls found for the occurrences in text, by their ends, until it returns
// false. It returns the number of words read. Unless counting is set it reads only
// some, which is several times as fast, and the numbers of words mean nothing.
func (m *Matcher) find(text string, languages Languages, counting bool, found func(occurrence) bool) (words int) {
	var state wordBits
	var starts [maxQueryWords]int // of the last words that matched anything
	s, skipped := &m.scanner, 0
	for s.reset(text); s.next(); words++ {
		if !m.initial[s.word[0]] {
			if state = (wordBits{}); !counting && s.pos > skipped {
				skipped = s.skip(&m.stops)
			}
			continue
		}
		starts[words%maxQueryWords] = s.start
		for r, matched := range m.bitsOf(s.word, languages) {
			state[r] = (state[r]<<1 | m.first) & matched
			for ends := state[r] & m.last; ends != 0; ends &= ends - 1 {
				n := m.itemAt[bits.TrailingZeros64(ends)]
				word := words + 1 - len(m.query.Items[n].Readings[r].Terms)
				if !found(occurrence{n, r, word, starts[word%maxQueryWords], s.end}) {
					return words
				}
			}
		}
	}
	return words
}

func (m *Matcher) bitsOf(word []byte, languages Languages) (all wordBits) {
	for l := range languageCount {
		if !languages[l] {
			continue
		}
		m.spelled = l.spell(m.spelled[:0], word)
		wanted := m.wanted[l][word[0]]
		for _, w := range wanted {
			if len(m.spelled) >= len(w.lead) && string(m.spelled[:len(w.lead)]) == w.lead {
				for r, matched := range m.compare(l, word, wanted) {
					all[r] |= matched
				}
				break
			}
		}
	}
	return all
}

// compare stems a word that may match, and remembers the outcome.
func (m *Matcher) compare(l language, word []byte, wanted []wantedTerm) wordBits {
	matched, ok := m.known[l][string(word)]
	if ok {
		return matched
	}
	written, stem := l.terms(word)
	for _, w := range wanted {
		if written == w.term || stem == w.term || w.prefix && (strings.HasPrefix(written, w.term) || strings.HasPrefix(stem, w.term)) {
			matched[w.reading] |= w.bit
		}
	}
	if len(m.known[l]) < maxCached {
		m.known[l][string(word)] = matched
	}
	return matched
}

// Examine replaces the contents of e with what t has of the query's items.
func (m *Matcher) Examine(t *Text, e *MatchPositions) {
	e.Reset()
	if len(m.query.Items) == 0 {
		return
	}
	for part := range PartCount {
		before := 0
		for piece := range t.pieces(part) {
			before += 1 + m.find(piece, t.Languages, true, func(o occurrence) bool {
				e.Add(o.item, o.reading, part, before+o.word)
				return true
			})
		}
	}
}
