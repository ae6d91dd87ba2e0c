package pgindex

import (
	"fmt"
	"strings"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
)

// A statement collects the arguments of a search's SQL. Nothing from a query is
// ever spelt into the SQL itself.
type statement struct {
	*search
	args []any
}

func (s *statement) arg(value any, sqlType string) string {
	s.args = append(s.args, value)
	return fmt.Sprintf("$%d::%s", len(s.args), sqlType)
}

func (s *statement) tsquery(readings ...fulltext.Reading) string {
	return s.arg(anyReading(readings...), "text::tsquery")
}

// having selects the documents that have any of the numbered items. OFFSET 0
// keeps the planner from unpacking passages where the GIN index has the answer.
func (s *statement) having(items []fulltext.Item, numbers ...int) string {
	var readings []fulltext.Reading
	for _, n := range numbers {
		readings = append(readings, items[n].Readings...)
	}
	return "SELECT document FROM (SELECT document FROM {schema}.passages WHERE terms @@ " + s.tsquery(readings...) + " OFFSET 0) p"
}

// rowsOf looks up a set of documents, one by one. A join could take quadratic
// time while the statistics are old, as after the first crawl of a source.
func rowsOf(set string) string {
	return "(SELECT DISTINCT * FROM (" + set + ") s) AS found (match), LATERAL (SELECT * FROM {schema}.documents WHERE id = match OFFSET 0) d"
}

// scope is the condition for the documents that the reader may see in the
// chosen sources.
func (s *statement) scope() string {
	condition := "deleted IS NULL"
	if len(s.Sources) > 0 {
		names := make([][]byte, len(s.Sources))
		for i, source := range s.Sources {
			names[i] = nameOf(source)
		}
		condition += " AND source_name = ANY (" + s.arg(names, "bytea[]") + ")"
	}
	if s.Unrestricted {
		return condition
	}
	// Unlike the && of arrays, = ANY of a long constant is a look-up in a hash table.
	return condition + fmt.Sprintf(`
		AND EXISTS (SELECT FROM unnest(readers) p WHERE p = ANY (%[1]s))
		AND (rules IS NULL OR NOT EXISTS (
			SELECT FROM jsonb_array_elements(rules) rule
			WHERE EXISTS (SELECT FROM jsonb_array_elements_text(rule -> 'if') p WHERE p = ANY (%[1]s))
			AND NOT EXISTS (SELECT FROM jsonb_array_elements_text(rule -> 'then') p WHERE p = ANY (%[1]s))))`,
		s.arg(backend.Held(s.Principals), "text[]"))
}

// counts selects, for each item, the number of documents in scope that have it.
func (s *statement) counts(items []fulltext.Item) string {
	scope := s.scope()
	counts := make([]string, len(items))
	for n := range items {
		rows := "{schema}.documents"
		if len(items[n].Readings) > 0 {
			rows = rowsOf(s.having(items, n))
		}
		counts[n] = fmt.Sprintf("(SELECT count(*) FROM %s WHERE %s)", rows, scope)
	}
	return "SELECT ARRAY[" + strings.Join(counts, ", ") + "]"
}

// words selects the entries of the dictionary that pass a filter.
func (s *statement) words(f fulltext.WordFilter) string {
	var lengths []int16
	for length := f.Shortest; length <= f.Longest; length++ {
		lengths = append(lengths, int16(length))
	}
	var conditions []string
	if f.Start != "" {
		conditions = append(conditions, "entry BETWEEN "+s.arg([]byte(f.Start), "bytea")+" AND "+s.arg([]byte(f.Start+"\xff"), "bytea"))
	}
	for _, piece := range f.Pieces {
		conditions = append(conditions, "position("+s.arg([]byte(piece), "bytea")+" IN entry) > 0")
	}
	return "SELECT entry FROM {schema}.dictionary WHERE length = ANY (" + s.arg(lengths, "smallint[]") + ") AND (" + strings.Join(conditions, " OR ") + ")"
}

func (s *statement) filter(f index.Filter) string {
	labels := make([][]byte, len(f.Values))
	for i, text := range f.Values {
		labels[i] = backend.Digest(f.Field, text)
	}
	return "SELECT document FROM {schema}.field_values WHERE label = ANY (" + s.arg(labels, "bytea[]") + ")"
}

// condition is what a match must meet besides being among the candidates.
func (s *statement) condition() string {
	condition := s.scope()
	if !s.From.IsZero() || !s.To.IsZero() {
		condition += " AND date >= " + s.arg(max(fulltext.Date(s.From), fulltext.Undated+1), "bigint")
	}
	if !s.To.IsZero() {
		condition += " AND date < " + s.arg(fulltext.Date(s.To), "bigint")
	}
	return condition
}

// candidates are the documents with the right words and values. The items of a
// query may be in different passages.
func (s *statement) candidates(q *fulltext.Query) string {
	var sets []string
	for _, choice := range q.Required {
		sets = append(sets, s.having(q.Items, choice...))
	}
	for _, f := range s.Filters {
		sets = append(sets, s.filter(f))
	}
	if len(sets) == 0 && len(q.Excluded) == 0 {
		return "{schema}.documents"
	}
	if len(sets) == 0 {
		sets = []string{"SELECT id FROM {schema}.documents"}
	}
	set := strings.Join(sets, " INTERSECT ")
	if len(q.Excluded) > 0 {
		set += " EXCEPT " + s.having(q.Items, q.Excluded...)
	}
	return rowsOf(set)
}

// facetValues selects a match's values in the facets, each after its field's digest.
func (s *statement) facetValues() string {
	if len(s.facets) == 0 {
		return "NULL::bytea[]"
	}
	var names [][]byte
	for name := range s.facets {
		names = append(names, []byte(name))
	}
	return "ARRAY(SELECT field || value FROM {schema}.field_values WHERE document = id AND field = ANY (" + s.arg(names, "bytea[]") + "))"
}

func (s *statement) matches(q *fulltext.Query, measures []measure) string {
	return fmt.Sprintf("SELECT id, date, title_bytes, text_bytes, listing, fingerprint, %s, %s FROM %s WHERE %s", s.measures(measures), s.facetValues(), s.candidates(q), s.condition())
}
