package pgindex

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
)

// Search implements [index.Searcher]. The whole result comes from one snapshot.
func (x *Index) Search(ctx context.Context, q index.Query) (*index.Result, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	s := &search{Query: q, index: x, facets: map[string]string{}}
	for _, name := range q.Facets {
		s.facets[string(nameOf(name))] = name
	}
	var result *index.Result
	err := pgx.BeginTxFunc(ctx, x.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		s.tx = tx
		result, err = backend.Search(ctx, s, q)
		return err
	})
	if err != nil {
		return nil, wrap(err)
	}
	return result, nil
}

// A search is the index as one query sees it.
type search struct {
	index.Query
	index  *Index
	tx     pgx.Tx
	facets map[string]string // names by digest
}

// query runs the SQL that spell returns. It is planned for its arguments, and
// stays out of the cache of the application's prepared statements.
func (s *search) query(ctx context.Context, spell func(*statement) string) pgx.Rows {
	st := &statement{search: s}
	sql := s.index.schema.SQL(spell(st))
	rows, _ := s.tx.Query(ctx, sql, append([]any{pgx.QueryExecModeDescribeExec}, st.args...)...) // the rows carry the error
	return rows
}

// Statistics implements [fulltext.Index]. It is the first call of a search.
func (s *search) Statistics(ctx context.Context) (fulltext.Statistics, error) {
	t, err := s.index.loadTotals(ctx, s.tx)
	if err != nil {
		return fulltext.Statistics{}, err
	}
	// The planner does not see what unpacking a tsvector costs, and compiling
	// the statements that follow takes longer than running them.
	var languages int32
	err = s.tx.QueryRow(ctx, s.index.schema.SQL(`SELECT (SELECT coalesce(bit_or(bits), 0) FROM {schema}.languages),
		set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`)).Scan(&languages, nil, nil)
	return fulltext.Statistics{Documents: t.documents, MeanBody: t.meanText, Languages: fulltext.Languages(languages)}, err
}

// Count implements [fulltext.Index].
func (s *search) Count(ctx context.Context, items []fulltext.Item) ([]int64, error) {
	return pgx.CollectOneRow(s.query(ctx, func(st *statement) string { return st.counts(items) }), pgx.RowTo[[]int64])
}

// Words implements [fulltext.Index].
func (s *search) Words(ctx context.Context, f fulltext.WordFilter, found func(string)) error {
	var entry []byte
	_, err := pgx.ForEachRow(s.query(ctx, func(st *statement) string { return st.words(f) }), []any{&entry}, func() error {
		found(string(entry))
		return nil
	})
	return err
}

// Find implements [fulltext.Index].
func (s *search) Find(ctx context.Context, q *fulltext.Query, order fulltext.Order) (fulltext.Matches, error) {
	var (
		ranking     = fulltext.NewRanking(order, s.Facets)
		positions   = fulltext.NewMatchPositions(q)
		measures    = measuresOf(q)
		c           fulltext.Candidate
		title, text int
		fingerprint []byte
		numbers     []int32
		values      [][]byte
		digest      = len(nameOf(""))
	)
	rows := s.query(ctx, func(st *statement) string { return st.matches(q, measures) })
	_, err := pgx.ForEachRow(rows, []any{&c.ID, &c.Date, &title, &text, &c.Listing, &fingerprint, &numbers, &values}, func() error {
		positions.Reset()
		for i, m := range measures {
			m.read(numbers[min(i, len(numbers)):], len(measures), positions)
		}
		c.Score = positions.Score(fulltext.SizeOf(title, text))
		ranking.Add(c, fulltext.Fingerprint(fingerprint))
		for _, v := range values {
			ranking.Count(c.ID, fulltext.Value{Field: s.facets[string(v[:digest])], Text: string(v[digest:])})
		}
		return nil
	})
	return ranking.Matches(), err
}

// Load implements [fulltext.Corpus].
func (s *search) Load(ctx context.Context, ids []int64, found func(int64, *index.Document)) error {
	return loadSearchable(ctx, s.tx, s.index.schema, ids, found)
}

// totals are the figures that all scores share.
type totals struct {
	documents int64
	meanText  float64
	counted   time.Time
}

// loadTotals counts a large index only once a minute: they hardly change, and a
// counter in the database would make writers wait for each other.
func (x *Index) loadTotals(ctx context.Context, tx pgx.Tx) (*totals, error) {
	const large = 5000
	if t := x.totals.Load(); t != nil && t.documents >= large && time.Since(t.counted) < time.Minute {
		return t, nil
	}
	t := &totals{counted: time.Now()}
	err := tx.QueryRow(ctx, x.schema.SQL("SELECT count(*), coalesce(avg(text_bytes), 0)::float8 FROM {schema}.documents WHERE deleted IS NULL")).Scan(&t.documents, &t.meanText)
	if err == nil {
		x.totals.Store(t)
	}
	return t, err
}
