package sqliteindex

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/spinne/spinne/internal/fulltext"
)

// The functions here spell FTS5 expressions. Terms and labels hold no quotes or
// spaces, so nothing that a person types is ever read as syntax.

func anyOf(expressions []string) string { return "(" + strings.Join(expressions, " OR ") + ")" }

func allOf(expressions []string) string {
	if len(expressions) == 0 {
		return everyDocument
	}
	return "(" + strings.Join(expressions, " AND ") + ")"
}

// anyLabel matches the documents that have the label of any of the values.
func anyLabel[T any](values []T, label func(T) string) string {
	labels := make([]string, len(values))
	for i, v := range values {
		labels[i] = label(v)
	}
	slices.Sort(labels)
	return anyOf(slices.Compact(labels))
}

// anyItem matches the documents that have any of the numbered items. It has one
// phrase for each of their readings, in order.
func anyItem(items []fulltext.Item, numbers ...int) string {
	var phrases []string
	for _, n := range numbers {
		for _, reading := range items[n].Readings {
			places := make([]string, len(reading.Terms))
			for i := range places {
				places[i] = strings.Join(reading.Choices(i), "|")
			}
			phrase := `"` + strings.Join(places, " ") + `"`
			if reading.Prefix {
				phrase += "*"
			} else if fulltext.IsEntry(reading.Terms[0]) {
				phrase = hasEntry(reading.Terms[0])
			}
			phrases = append(phrases, phrase)
		}
	}
	if phrases == nil {
		return everyDocument
	}
	return anyOf(phrases)
}

// An examiner collects the positions for the row that FTS5 is on. FTS5's own
// bm25 would count the documents of every label, and look up each row's length.
type examiner struct {
	positions *fulltext.MatchPositions
	phrases   []phrase // the first ones of the expression
	current   phrase
	add       func(column, word int) bool // records a place of current; made once, as it escapes
}

type phrase struct {
	item, reading int
	english       bool
}

// expression returns the FTS5 expression for q under further conditions, and an
// examiner for its rows.
func expression(q *fulltext.Query, conditions []string) (string, *examiner) {
	e := &examiner{positions: fulltext.NewMatchPositions(q)}
	e.add = func(column, word int) bool {
		return column < int(fulltext.PartCount) && e.positions.Add(e.current.item, e.current.reading, fulltext.Part(column), word)
	}
	examined := func(numbers []int) string {
		for _, n := range numbers {
			for r := range q.Items[n].Readings {
				e.phrases = append(e.phrases, phrase{n, r, q.Items[n].Readings[r].English()})
			}
		}
		return anyItem(q.Items, numbers...)
	}
	var required []string
	for _, choice := range q.Required {
		required = append(required, examined(choice))
	}
	if optional := q.Optional(); len(optional) > 0 {
		required = append(required, anyOf([]string{examined(optional), everyDocument}))
	}
	match := allOf(append(required, conditions...))
	if len(q.Excluded) > 0 {
		match += " NOT " + anyItem(q.Items, q.Excluded...)
	}
	return match, e
}

// examine is the SQL function that runs the examiner in its argument.
func examine(row fts5.Context, result sqlite3.Context, args ...sqlite3.Value) {
	if len(args) != 1 {
		return
	}
	e, ok := args[0].Pointer().(*examiner)
	if !ok {
		return
	}
	e.positions.Reset()
	foreign := row.RowID()&foreignBit != 0
	for i, p := range e.phrases {
		if !foreign && !p.english {
			continue
		}
		places, err := row.PhraseIter(i)
		if err != nil {
			result.ResultError(err)
			return
		}
		e.current = p
		places(e.add)
	}
}
