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
	var result *index.Result
	err := x.db.Read(ctx, func(tx *sqlitedb.Tx) error {
		scope, err := newScope(tx, q)
		if err == nil {
			result, err = backend.Search(ctx, &search{Query: q, tx: tx, scope: scope, lookUps: x.lookUps, lists: &x.lists}, q)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// A search is the index as one query sees it.
type search struct {
	index.Query
	tx      *sqlitedb.Tx
	scope   scope
	lookUps int
	lists   *wordLists
}

// Statistics implements [fulltext.Index].
func (s *search) Statistics(context.Context) (fulltext.Statistics, error) {
	t, err := loadTotals(s.tx)
	return fulltext.Statistics{Documents: t.documents, MeanBody: float64(t.bytes) / float64(max(t.documents, 1)), Languages: t.languages}, err
}

// Find implements [fulltext.Index].
func (s *search) Find(_ context.Context, q *fulltext.Query, order fulltext.Order) (fulltext.Matches, error) {
	if s.scope.empty {
		return fulltext.Matches{}, nil
	}
	conditions := slices.Clone(s.scope.conditions)
	for _, f := range s.Filters {
		if len(f.Values) == 0 {
			return fulltext.Matches{}, nil
		}
		conditions = append(conditions, anyLabel(f.Values, func(text string) string { return valueLabel(fulltext.Value{Field: f.Field, Text: text}) }))
	}
	ranking := fulltext.NewRanking(order, s.Facets)
	facets := facetCounter{tx: s.tx, ranking: ranking}
	from, to := fulltext.Date(s.From), fulltext.Date(s.To)
	match, e := expression(q, conditions)
	whole := order.Twins || order.Dated() || !s.From.IsZero() || !s.To.IsZero()
	err := s.each(match, e, whole, func(id, date int64, f fulltext.Fingerprint) error {
		if !fulltext.InRange(date, from, to) {
			return nil
		}
		ranking.Add(fulltext.Candidate{ID: id, Date: date, Score: e.positions.Score(sizeOf(id)), Listing: id&listingBit != 0}, f)
		return facets.add(id)
	})
	if err == nil {
		err = facets.flush()
	}
	return ranking.Matches(), err
}

// each calls found for the rows of an expression that the reader may see, with
// their dates and fingerprints if whole is set. e may be nil.
func (s *search) each(match string, e *examiner, whole bool, found func(id, date int64, f fulltext.Fingerprint) error) error {
	var last int64 // the id of the latest row
	rows, examining := 0, e != nil && len(e.phrases) > 0
	lookUp := func(match string, limit int) error {
		return s.tx.Query(`SELECT id, date, acl, fingerprint, iif(?, examine(terms, ?)) FROM terms CROSS JOIN documents ON id = terms.rowid
			WHERE terms MATCH ? AND terms.rowid > ? ORDER BY terms.rowid LIMIT ?`, func(row *sqlite3.Stmt) error {
			if last, rows = row.ColumnInt64(0), rows+1; s.scope.admitted != nil && !s.scope.admitted[row.ColumnInt64(2)] {
				return nil
			}
			return found(last, row.ColumnInt64(1), fulltext.Fingerprint(row.ColumnRawBlob(3)))
		}, examining, sqlitedb.Pointer{To: e}, match, last, limit)
	}
	if s.scope.labels != "" {
		if err := lookUp(match, s.lookUps); err != nil || rows < s.lookUps {
			return err
		}
	}
	if match = s.scope.labelled(match); s.scope.loose || whole {
		return lookUp(match, -1)
	}
	return s.tx.Query("SELECT rowid, iif(?, examine(terms, ?)) FROM terms WHERE terms MATCH ? AND rowid > ?", func(row *sqlite3.Stmt) error {
		return found(row.ColumnInt64(0), fulltext.Undated, "")
	}, examining, sqlitedb.Pointer{To: e}, match, last)
}

// Count implements [fulltext.Index].
func (s *search) Count(_ context.Context, items []fulltext.Item) (counts []int64, err error) {
	counts = make([]int64, len(items))
	for n := 0; n < len(items) && err == nil && !s.scope.empty; n++ {
		match := allOf(append([]string{anyItem(items, n)}, s.scope.conditions...))
		if s.scope.loose {
			err = s.each(match, nil, false, func(_, _ int64, _ fulltext.Fingerprint) error { counts[n]++; return nil })
		} else {
			counts[n], err = s.tx.Int("SELECT count(*) FROM terms WHERE terms MATCH ?", s.scope.labelled(match))
		}
	}
	return counts, err
}

// Load implements [fulltext.Corpus].
func (s *search) Load(_ context.Context, ids []int64, found func(int64, *index.Document)) error {
	for _, id := range ids {
		d, err := loadSearchable(s.tx, id)
		if err != nil {
			return err
		}
		found(id, d)
	}
	return nil
}

// A facetCounter adds the values of documents to the tally of a ranking, many at a time.
type facetCounter struct {
	tx        *sqlitedb.Tx
	ranking   *fulltext.Ranking
	uncounted []int64
}

func (c *facetCounter) add(id int64) error {
	const atOnce = 1024
	if len(c.ranking.Tally) == 0 {
		return nil
	}
	c.uncounted = append(c.uncounted, id)
	if len(c.uncounted) < atOnce {
		return nil
	}
	return c.flush()
}

func (c *facetCounter) flush() error {
	if len(c.uncounted) == 0 {
		return nil
	}
	ids := []byte{'['}
	for _, id := range c.uncounted {
		ids = append(strconv.AppendInt(ids, id, 10), ',')
	}
	ids[len(ids)-1], c.uncounted = ']', c.uncounted[:0]
	for name := range c.ranking.Tally {
		err := c.tx.Query("SELECT v.value, document FROM json_each(?) AS ids CROSS JOIN field_values AS v ON document = ids.value AND field = ?", func(row *sqlite3.Stmt) error {
			c.ranking.Count(row.ColumnInt64(1), fulltext.Value{Field: name, Text: row.ColumnText(0)})
			return nil
		}, string(ids), name)
		if err != nil {
			return err
		}
	}
	return nil
}
