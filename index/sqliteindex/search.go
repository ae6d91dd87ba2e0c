package sqliteindex

import (
	"context"
	"slices"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// Search implements [index.Searcher]. The whole result comes from one snapshot.
func (x *Index) Search(ctx context.Context, q index.Query) (*index.Result, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	s := search{
		Query:   q,
		lookUps: x.lookUps,
		parsed:  fulltext.Parse(q.Text),
		tally:   fulltext.NewTally(q.Facets),
		ranking: fulltext.Ranking{Newest: q.Sort == index.NewestFirst, Oldest: q.Sort == index.OldestFirst, Limit: q.Limit, Offset: q.Offset},
	}
	var result *index.Result
	err := x.db.Read(ctx, func(tx *sqlitedb.Tx) (err error) {
		s.tx = tx
		if err = s.collect(); err == nil {
			result, err = s.result()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// A search is one query being answered.
type search struct {
	index.Query
	tx      *sqlitedb.Tx
	parsed  *fulltext.Query
	scope   scope
	lookUps int

	ranking   fulltext.Ranking
	tally     fulltext.Tally
	uncounted []int64 // matches that the tally still lacks
}

const countAtOnce = 1024

// collect gives every match to the ranking and the tally.
func (s *search) collect() (err error) {
	if s.scope, err = newScope(s.tx, s.Query); err != nil || s.scope.empty || s.parsed.Wordless {
		return err
	}
	conditions := slices.Clone(s.scope.conditions)
	for _, f := range s.Filters {
		if len(f.Values) == 0 {
			return nil
		}
		conditions = append(conditions, anyLabel(f.Values, func(text string) string { return valueLabel(fulltext.Value{Field: f.Field, Text: text}) }))
	}
	totals, err := loadTotals(s.tx)
	if err != nil {
		return err
	}
	idfs, err := s.idfs(totals.documents)
	if err != nil {
		return err
	}
	meanBody := float64(totals.bytes) / float64(max(totals.documents, 1))
	from, to := fulltext.Date(s.From), fulltext.Date(s.To)
	match, e := expression(s.parsed, conditions)
	dated := s.Sort != index.ByRelevance || !s.From.IsZero() || !s.To.IsZero()
	err = s.each(match, e, dated, func(id, date int64) error {
		if !fulltext.InRange(date, from, to) {
			return nil
		}
		termScores := e.positions.TermScores(sizeOf(id), meanBody)
		s.ranking.Add(fulltext.Candidate{ID: id, Date: date, Score: fulltext.Score(termScores, idfs)})
		if len(s.tally) > 0 {
			if s.uncounted = append(s.uncounted, id); len(s.uncounted) == countAtOnce {
				return s.count()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.count()
}

// each calls found for the rows of an expression that the reader may see, with
// their dates if asked for. e may be nil.
func (s *search) each(match string, e *examiner, dated bool, found func(id, date int64) error) error {
	var last int64 // the id of the latest row
	rows, examining := 0, e != nil && len(e.phrases) > 0
	lookUp := func(match string, limit int) error {
		return s.tx.Query(`SELECT id, date, acl, iif(?, examine(terms, ?)) FROM terms CROSS JOIN documents ON id = terms.rowid
			WHERE terms MATCH ? AND terms.rowid > ? ORDER BY terms.rowid LIMIT ?`, func(row *sqlite3.Stmt) error {
			if last, rows = row.ColumnInt64(0), rows+1; s.scope.admitted != nil && !s.scope.admitted[row.ColumnInt64(2)] {
				return nil
			}
			return found(last, row.ColumnInt64(1))
		}, examining, sqlitedb.Pointer{To: e}, match, last, limit)
	}
	if s.scope.labels != "" {
		if err := lookUp(match, s.lookUps); err != nil || rows < s.lookUps {
			return err
		}
	}
	if match = s.scope.labelled(match); s.scope.loose || dated {
		return lookUp(match, -1)
	}
	return s.tx.Query("SELECT rowid, iif(?, examine(terms, ?)) FROM terms WHERE terms MATCH ? AND rowid > ?", func(row *sqlite3.Stmt) error {
		return found(row.ColumnInt64(0), fulltext.Undated)
	}, examining, sqlitedb.Pointer{To: e}, match, last)
}

// IDFs counts only documents in the reader's scope, so that no score tells
// what the others contain.
func (s *search) idfs(documents int64) ([]float64, error) {
	ranked := s.parsed.Ranked()
	if len(ranked) < 2 {
		return nil, nil
	}
	idfs := make([]float64, len(ranked))
	for i, n := range ranked {
		var having int64
		var err error
		match := allOf(append([]string{anyItem(s.parsed, n)}, s.scope.conditions...))
		if !s.scope.loose {
			having, err = s.tx.Int("SELECT count(*) FROM terms WHERE terms MATCH ?", s.scope.labelled(match))
		} else {
			err = s.each(match, nil, false, func(_, _ int64) error { having++; return nil })
		}
		if err != nil {
			return nil, err
		}
		idfs[i] = fulltext.IDF(having, documents)
	}
	return idfs, nil
}

// count adds the values of the uncounted documents to the tally.
func (s *search) count() error {
	if len(s.uncounted) == 0 {
		return nil
	}
	ids := []byte{'['}
	for _, id := range s.uncounted {
		ids = append(strconv.AppendInt(ids, id, 10), ',')
	}
	ids[len(ids)-1], s.uncounted = ']', s.uncounted[:0]
	for name := range s.tally {
		err := s.tx.Query("SELECT v.value FROM json_each(?) AS ids CROSS JOIN field_values AS v ON document = ids.value AND field = ?", func(row *sqlite3.Stmt) error {
			s.tally.Add(fulltext.Value{Field: name, Text: row.ColumnText(0)})
			return nil
		}, string(ids), name)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) result() (*index.Result, error) {
	page, total := s.ranking.Page()
	result := &index.Result{Total: total, Facets: backend.Facets(s.tally, s.Facets)}
	matcher := fulltext.NewMatcher(s.parsed)
	for _, candidate := range page {
		d, err := loadSearchable(s.tx, candidate.ID)
		if err != nil {
			return nil, err
		}
		result.Hits = append(result.Hits, backend.Hit(d, matcher, candidate.Score))
	}
	return result, nil
}
