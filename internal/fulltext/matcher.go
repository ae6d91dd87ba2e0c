package fulltext

import (
	"strings"
	"unicode/utf8"
)

// A Matcher finds a query's items in text, with the same outcome as looking up
// the terms of an [Analyzer]. It is not safe for concurrent use.
type Matcher struct {
	tokenizer *tokenizer
	// firsts has the readings that start with a whole term, by that term.
	firsts map[string][]partial
	// prefixes are the readings that are one prefix.
	prefixes []partial
	// leads has a bit for each three letters with which a telling term of a reading
	// may start in English, and lookBack is the most words that stand before one.
	leads    [1 << 15 / 64]uint64
	lookBack int

	open, advanced []partial
}

// A partial is a reading of which the text has had so many terms.
type partial struct {
	occurrence
	*Reading
	matched int
}

// An occurrence is a place where a text has an item.
type occurrence struct {
	item, reading int
	word          int // the number of words before it
	Span
}

// NewMatcher returns a matcher for items, which uses the stems that a remembers.
func NewMatcher(a *Analyzer, items []Item) *Matcher {
	m := &Matcher{tokenizer: &a.tokenizer, firsts: map[string][]partial{}}
	for n := range items {
		for r := range items[n].Readings {
			reading := &items[n].Readings[r]
			p, first := partial{occurrence: occurrence{item: n, reading: r}, Reading: reading}, reading.Terms[0]
			if reading.Prefix && len(reading.Terms) == 1 {
				m.prefixes = append(m.prefixes, p)
			} else {
				m.firsts[first] = append(m.firsts[first], p)
			}
			m.watchFor(reading)
		}
	}
	return m
}

// watchFor notes how the words with the longest stem of an English reading start.
func (m *Matcher) watchFor(r *Reading) {
	if !r.English() {
		return
	}
	lead, at := "", 0
	for i, term := range r.Terms {
		stem := strings.TrimPrefix(term, derivedMark)[1:]
		// The rules may have put an e, i or y at its end that the word lacks.
		if sure := stem[:max(1, len(strings.TrimRight(stem, "eiy")))]; len(sure) > len(lead) {
			lead, at = sure, i
		}
	}
	m.lookBack = max(m.lookBack, at)
	lead = lead[:min(3, len(lead))]
	first, others := leadAt(lead, 0), uint(1)<<(5*(3-len(lead))) // whatever follows a short one
	for bit := first; bit < first+others; bit++ {
		m.leads[bit/64] |= 1 << (bit % 64)
	}
}

// leadAt returns five bits for each of three bytes from an offset on, passing over
// what joins the words of a name.
func leadAt(text string, i int) (lead uint) {
	for shift := 10; shift >= 0 && i < len(text); i++ {
		if c := text[i]; c != '_' && c != '-' && c != '.' {
			lead |= uint(c&31) << shift
			shift -= 5
		}
	}
	return lead
}

// skip finds the next place in English text where a telling term may be, and an offset
// after a space from which its reading can be found. Only ASCII is passed over.
func (m *Matcher) skip(text string, from int) (start, place int) {
	place = m.nextLead(text, from)
	start = place
	for words := -1; start > from; start-- {
		c := text[start-1]
		if c <= ' ' && (words < 0 || asciiFold[text[start]] > special) {
			words++
			if words == m.lookBack {
				break
			}
		}
	}
	return start, place
}

func (m *Matcher) nextLead(text string, i int) int {
	for i < len(text) {
		if text[i] >= utf8.RuneSelf {
			return i
		}
		if asciiFold[text[i]] <= special {
			i++
			continue
		}
		if lead := leadAt(text, i); m.leads[lead/64]&(1<<(lead%64)) != 0 {
			return i
		}
		for i++; i < len(text) && text[i]-'a' <= 'z'-'a'; {
			i++
		}
	}
	return i
}

// find calls found for the occurrences in text, by their ends, until it returns
// false. It returns the number of words read. Unless counting is set it may read only
// some, which is several times as fast, and the numbers of words mean nothing.
func (m *Matcher) find(text string, languages Languages, counting bool, found func(occurrence) bool) (words int) {
	return m.findAround(nil, text, languages, counting, found)
}

// findAround is find for a text with a template, which only some readings may touch.
func (m *Matcher) findAround(template []Span, text string, languages Languages, counting bool, found func(occurrence) bool) (words int) {
	t := m.tokenizer
	t.reset(text, languages)
	t.template = template
	m.open = m.open[:0]
	for unread := 0; ; words++ {
		betweenChunks := t.pos >= unread && len(t.rest) == 0 && (t.pos == 0 || text[t.pos-1] <= ' ' || strings.HasPrefix(text[t.pos:], " "))
		if !counting && languages == English && len(m.open) == 0 && betweenChunks {
			t.pos, unread = m.skip(text, t.pos)
			unread++
		}
		if !t.next() {
			return words
		}
		m.advance(words)
		m.open = m.open[:0]
		for _, p := range m.advanced {
			if !p.Template && t.inTemplate() {
				continue
			}
			p.End = t.end
			if p.matched < len(p.Terms) {
				m.open = append(m.open, p)
			} else if !found(p.occurrence) {
				return words
			}
		}
	}
}

// advance puts the readings that go on or start with the current word into m.advanced.
func (m *Matcher) advance(word int) {
	t := m.tokenizer
	terms := t.terms().terms
	m.advanced = m.advanced[:0]
	for _, p := range m.open {
		if p.goesOnWith(terms) {
			p.matched++
			m.advanced = append(m.advanced, p)
		}
	}
	m.begin(terms, word, t.start)
	for _, name := range t.joined {
		m.begin(t.joinedTerms(name).terms, word, name.start)
	}
}

func (m *Matcher) begin(terms []string, word, start int) {
	add := func(p partial) {
		p.matched, p.word, p.Start = 1, word, start
		m.advanced = append(m.advanced, p)
	}
	for _, term := range terms {
		for _, p := range m.firsts[term] {
			add(p)
		}
	}
	for i := range m.prefixes {
		if m.prefixes[i].goesOnWith(terms) {
			add(m.prefixes[i])
		}
	}
}

func (p *partial) goesOnWith(terms []string) bool {
	wanted, prefix := p.Terms[p.matched], p.Prefix && p.matched == len(p.Terms)-1
	for _, term := range terms {
		if term == wanted || (prefix && strings.HasPrefix(term, wanted)) {
			return true
		}
	}
	return false
}

// Examine calls found with each place where t has a reading of an item, in the
// order in which [MatchPositions.Add] wants them.
func (m *Matcher) Examine(t *Text, found func(item, reading int, part Part, word int)) {
	for _, p := range m.firsts[addressTerm(t.URL)] {
		found(p.item, p.reading, Fields, 0)
	}
	for part := range PartCount {
		before := 0
		for piece := range t.pieces(part) {
			before += 1 + m.findAround(t.templateOf(part), piece, t.Languages, true, func(o occurrence) bool {
				found(o.item, o.reading, part, before+o.word)
				return true
			})
		}
	}
}
