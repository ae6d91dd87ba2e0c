package fulltext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits that keep every query quick. What is past them is ignored.
const (
	maxQueryBytes = 4096
	maxQueryWords = 64
	maxPrefixes   = 8 // further ones, like those that are too short, are whole words
	minPrefix     = 2
)

// MaxPhrase is the most terms that a reading can have.
const MaxPhrase = maxQueryWords

// A Query is what a [Corpus] is to find.
type Query struct {
	// Items are the distinct words and phrases of the query.
	Items []Item
	// Required holds numbers of items: a match has one from each element.
	Required [][]int
	// Excluded holds the numbers of the items that a match must not have.
	Excluded []int
	// MeanBody is the length of a usual body, for scores.
	MeanBody float64

	text string
	// wordless is set for a query that is not blank and yet has no word. It
	// matches nothing, while a blank one matches everything.
	wordless bool
	// sequence has the number of the item at each place in the text.
	sequence []int
}

// An Item is a word or phrase. A document has it if it has any of its readings.
type Item struct {
	Readings []Reading
	// Weight multiplies the item's term score. It is the IDF, unless the item is alone.
	Weight float64

	words    []word
	chunk              // that it came from
	places   []Span    // in the query's text
	groups   int       // of readings
	hint     bool      // not typed: see [Query.hints]
	idle     bool      // it has no part in finding or scoring
	sentence Languages // the language of the query, if it is a sentence
	filler   bool      // a stop word in a sentence: it counts for the score alone
}

// A word is one of a query.
type word struct {
	folded, typed string
	Span
	syllable bool
	link     link // to the next
}

// wordsOf returns up to limit words of a span of text.
func wordsOf(text string, in Span, limit int) (words []word) {
	s := scanner{text: text[:in.End], pos: in.Start}
	for len(words) < limit && s.next() {
		link, _ := s.link()
		words = append(words, word{string(s.word), string(s.typed), Span{s.start, s.end}, s.syllable, link})
	}
	return words
}

// folded returns the item's words as one.
func (item *Item) folded() string {
	var b strings.Builder
	for _, w := range item.words {
		b.WriteString(w.folded)
	}
	return b.String()
}

// loose reports whether an item may be read otherwise than it was typed.
func (item *Item) loose() bool { return !item.quoted && !item.excluded && !item.prefix }

// Ranked returns the numbers of the items that count for the score, in order.
func (q *Query) Ranked() []int {
	var ranked []int
	for n := range q.Items {
		if !q.Items[n].excluded && !q.Items[n].idle {
			ranked = append(ranked, n)
		}
	}
	return ranked
}

// Optional returns those of [Query.Ranked] that are in no element of Required.
func (q *Query) Optional() []int {
	required := slices.Concat(q.Required...)
	return slices.DeleteFunc(q.Ranked(), func(n int) bool { return slices.Contains(required, n) })
}

const quotes = `"“”„«»＂`

// A chunk is a quotation, or the text up to the next space. If it has several
// words, like pg_dump or 東京, they are a phrase.
type chunk struct {
	quoted, excluded, prefix bool
}

func endsChunk(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，、。", r) }
func isQuote(r rune) bool   { return strings.ContainsRune(quotes, r) }

// cutChunk reads the chunk at the offset from, and returns the offset after it.
func cutChunk(whole string, from int) (c chunk, at Span, next int) {
	text := strings.TrimLeftFunc(whole[from:], endsChunk)
	// Two dashes start the name of a command's option, which people search for.
	if strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--") {
		c.excluded, text = true, text[1:]
	}
	ends := func(r rune) bool { return endsChunk(r) || isQuote(r) }
	if r, size := utf8.DecodeRuneInString(text); isQuote(r) {
		c.quoted, text, ends = true, text[size:], isQuote
	}
	end := strings.IndexFunc(text, ends)
	if end < 0 {
		end = len(text)
	}
	start, rest := len(whole)-len(text), text[end:]
	if c.quoted {
		_, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
	}
	c.prefix = strings.HasSuffix(text[:end], "*") || (c.quoted && strings.HasPrefix(rest, "*"))
	return c, Span{start, start + end}, len(whole) - len(rest)
}

// A parser reads any string as a query: words, "a phrase", prefix*, a OR b, -word.
type parser struct {
	// best cuts dotted names and text without spaces into several items.
	best bool
	// apart has the folded names whose words are items of their own.
	apart map[string]bool

	query           *Query
	words, prefixes int
	or              bool // OR came after the last item
	joinable        bool // the last item was a required one
}

// parse returns the query's items without their readings.
func (p parser) parse(text string) *Query {
	text = strings.TrimSpace(text)
	text = text[:min(len(text), maxQueryBytes)]
	p.query = &Query{text: text}
	for next := 0; next < len(text) && p.words < maxQueryWords; {
		var c chunk
		var at Span
		c, at, next = cutChunk(text, next)
		typed := text[at.Start:at.End]
		switch operator := !c.quoted && !c.excluded && len(typed) < len(text); {
		case operator && typed == "OR":
			p.or = true
		case operator && typed == "AND":
		default:
			p.addChunk(c, at, strings.HasPrefix(strings.TrimLeftFunc(text[next:], endsChunk), "OR "))
		}
	}
	p.query.dropRepeats()
	p.query.wordless = text != "" && len(p.query.Items) == 0
	return p.query
}

func (p *parser) addChunk(c chunk, at Span, beforeOR bool) {
	words := wordsOf(p.query.text, at, maxQueryWords-p.words)
	if len(words) == 0 {
		return
	}
	c.prefix = c.prefix && len(words[len(words)-1].folded) >= minPrefix && p.prefixes < maxPrefixes
	if c.prefix {
		p.prefixes++
	}
	items := []Item{{words: words, chunk: c}}
	if p.best && items[0].loose() && !p.or && !beforeOR {
		items = p.divide(words)
	}
	known := len(p.query.Items)
	for _, item := range items {
		p.add(item)
	}
	// A long question repeats many words, which must not crowd out the others.
	if !p.best || len(p.query.Items) > known {
		p.words += len(words)
	}
}

func (p *parser) add(item Item) {
	q := p.query
	n := slices.IndexFunc(q.Items, func(other Item) bool {
		return item.chunk == other.chunk && slices.EqualFunc(item.words, other.words, func(a, b word) bool { return a.folded == b.folded })
	})
	if n < 0 {
		n, q.Items = len(q.Items), append(q.Items, item)
	}
	q.Items[n].places = append(q.Items[n].places, Span{item.words[0].Start, item.words[len(item.words)-1].End})
	q.sequence = append(q.sequence, n)
	switch last := len(q.Required) - 1; {
	case item.excluded:
		q.Excluded = append(q.Excluded, n)
	case p.or && p.joinable:
		q.Required[last] = append(q.Required[last], n)
	default:
		q.Required = append(q.Required, []int{n})
	}
	p.or, p.joinable = false, !item.excluded
}

// dropRepeats leaves each requirement and exclusion once.
func (q *Query) dropRepeats() {
	var required [][]int
	for _, choice := range q.Required {
		choice = slices.Compact(slices.Sorted(slices.Values(choice)))
		if !slices.ContainsFunc(required, func(other []int) bool { return slices.Equal(choice, other) }) {
			required = append(required, choice)
		}
	}
	q.Required, q.Excluded = required, slices.Compact(slices.Sorted(slices.Values(q.Excluded)))
}
