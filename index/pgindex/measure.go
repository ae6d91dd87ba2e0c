package pgindex

import (
	"fmt"
	"strings"

	"github.com/spinne/spinne/internal/fulltext"
)

// A measure is a number that the server works out for each passage of a match, and
// from which the score follows.
type measure struct {
	readings []fulltext.Reading
	item     int
	// first is the number of the first of the readings in the item, or together.
	first int
}

// together marks a measure of whether the item stands right after the one before it.
const together = -1

// What an occurrence adds to a measure: 1 in the body, 2 in a field, and more than all
// of those in one passage in a heading or the title, short of contrived texts.
const (
	inHeading = 1 << 11
	inTitle   = 1 << 19
)

// scoredPassages bounds the cost of scoring a huge document.
const scoredPassages = 64

func measuresOf(q *fulltext.Query) (measures []measure) {
	ranked := q.Ranked()
	for i, n := range ranked {
		for first, readings := range q.Items[n].Groups() {
			measures = append(measures, measure{readings, n, first})
		}
		if i == 0 {
			continue
		}
		if phrases := q.Adjacent(ranked[i-1], n); phrases != nil {
			measures = append(measures, measure{phrases, n, together})
		}
	}
	return measures
}

// measures selects an array with the numbers of one passage after those of another.
// For a word or phrase, ts_rank_cd is the sum of the weights of its occurrences.
func (s *statement) measures(measures []measure) string {
	if len(measures) == 0 {
		return "NULL::integer[]"
	}
	weights := fmt.Sprintf("'{%v, %v, %v, 1}'", 1.0/inTitle, 1.0*inHeading/inTitle, 2.0/inTitle)
	numbers := make([]string, len(measures))
	for i, m := range measures {
		if m.first == together {
			numbers[i] = "(terms @@ " + s.tsquery(m.readings...) + ")::integer"
		} else {
			numbers[i] = fmt.Sprintf("round(least(ts_rank_cd(%s, terms, %s)::float8, 1000) * %d)", weights, s.tsquery(m.readings...), inTitle)
		}
	}
	// The concatenation unpacks a passage once for all measures.
	return fmt.Sprintf(`ARRAY(SELECT unnest(ARRAY[%s]::integer[]) FROM (
		SELECT terms || ''::tsvector AS terms FROM {schema}.passages WHERE document = id AND number <= %d OFFSET 0) p)`,
		strings.Join(numbers, ", "), scoredPassages)
}

// read adds up the measure's numbers, which are so far apart, and records them.
func (m measure) read(numbers []int32, apart int, positions *fulltext.MatchPositions) {
	var title, headings, body int
	for i := 0; i < len(numbers); i += apart {
		n := int(numbers[i])
		title, headings, body = title+n/inTitle, headings+n%inTitle/inHeading, body+n%inHeading
	}
	if m.first != together {
		positions.AddCount(m.item, m.first, fulltext.Title, title)
		positions.AddCount(m.item, m.first, fulltext.Headings, headings)
		positions.AddCount(m.item, m.first, fulltext.Body, body)
	} else if body > 0 {
		positions.AddTogether(m.item)
	}
}
