package pgindex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spinne/spinne/internal/fulltext"
)

// A tsvector holds 1 MB, 16,383 positions, and 255 of them for one term; past
// the last two it silently stops finding phrases. So a document is cut into
// passages that stay inside all three, and overlap by the longest phrase.
const (
	maxPositions   = 16_000
	maxRepeats     = 255
	maxPassageSize = 256 << 10 // bytes of distinct terms
	overlap        = fulltext.MaxPhrase - 1
)

// A weight is the letter after a position in a tsvector. It tells the part.
type weight string

var partWeights = [fulltext.PartCount]weight{fulltext.Title: "A", fulltext.Fields: "B", fulltext.Headings: "C", fulltext.Body: ""}

// A cutter makes the passages of documents. The zero value is ready.
type cutter struct {
	numbers  map[string]int // of the passage's terms
	terms    []lexeme
	size     int
	position int
	full     bool
	recent   [overlap][]string // the terms at the last positions, as a ring
}

type lexeme struct {
	term      string
	positions []byte // as they are spelt
	count     int
}

// cut calls emit with each passage of the document that a has begun, as the text of a tsvector.
func (c *cutter) cut(a *fulltext.Analyzer, emit func(passage string) error) error {
	c.reset()
	for part := range fulltext.PartCount {
		err := a.Terms(part, func(term string, samePlace bool) error {
			if !samePlace {
				if c.full {
					if err := emit(c.spell()); err != nil {
						return err
					}
					c.carryOver()
				}
				c.advance()
			}
			c.add(term, partWeights[part])
			return nil
		})
		if err != nil {
			return err
		}
		c.advance() // no phrase runs from one part into the next
	}
	if len(c.terms) == 0 {
		return nil
	}
	return emit(c.spell())
}

// entryPassages returns tsvectors without positions that hold a document's entries for
// the dictionary. They are apart from its words, so that scoring need not unpack them.
func entryPassages(entries []string) (passages []string) {
	const atOnce = 1000 // of at most 400 bytes each
	for group := range slices.Chunk(entries, atOnce) {
		passages = append(passages, "'"+strings.Join(group, "' '")+"'")
	}
	return passages
}

func (c *cutter) reset() {
	c.numbers, c.terms, c.size, c.position, c.full = map[string]int{}, c.terms[:0], 0, 0, false
}

func (c *cutter) advance() {
	c.position++
	c.recent[c.position%overlap] = c.recent[c.position%overlap][:0]
}

func (c *cutter) add(term string, w weight) {
	n, ok := c.numbers[term]
	if !ok {
		n, c.size = len(c.terms), c.size+len(term)
		c.numbers[term], c.terms = n, append(c.terms, lexeme{term: term})
	}
	l := &c.terms[n]
	l.positions = append(strconv.AppendInt(append(l.positions, ','), int64(c.position), 10), w...)
	l.count++
	c.recent[c.position%overlap] = append(c.recent[c.position%overlap], term)
	c.full = c.full || l.count == maxRepeats || c.position >= maxPositions || c.size > maxPassageSize
}

// carryOver starts a passage with the end of the last one, which so counts twice.
func (c *cutter) carryOver() {
	var words [][]string
	for p := max(1, c.position-overlap+1); p <= c.position; p++ {
		words = append(words, slices.Clone(c.recent[p%overlap]))
	}
	c.reset()
	for _, terms := range words {
		c.advance()
		for _, term := range terms {
			c.add(term, partWeights[fulltext.Body])
		}
	}
}

// spell needs no escapes, as a term holds no quote or backslash.
func (c *cutter) spell() string {
	var b strings.Builder
	for _, l := range c.terms {
		b.WriteByte('\'')
		b.WriteString(l.term)
		b.WriteString("':")
		b.Write(l.positions[1:])
		b.WriteByte(' ')
	}
	return b.String()
}

// anyReading returns the text of the tsquery for passages with any of readings.
func anyReading(readings ...fulltext.Reading) string {
	phrases := make([]string, len(readings))
	for i, r := range readings {
		places := make([]string, len(r.Terms))
		for at := range places {
			end := "'"
			if r.Prefix && at == len(places)-1 {
				end = "':*"
			}
			places[at] = "('" + strings.Join(r.Choices(at), end+" | '") + end + ")"
		}
		phrases[i] = strings.Join(places, " <-> ")
	}
	return strings.Join(phrases, " | ")
}
