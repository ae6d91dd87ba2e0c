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
	s := &search{
		Query: q, index: x, parsed: fulltext.Parse(q.Text), tally: fulltext.NewTally(q.Facets), facets: map[string]string{},
		ranking: fulltext.Ranking{Newest: q.Sort == index.NewestFirst, Oldest: q.Sort == index.OldestFirst, Limit: q.Limit, Offset: q.Offset},
	}
	s.ranked, s.positions = s.parsed.Ranked(), fulltext.NewMatchPositions(s.parsed)
	for _, name := range q.Facets {
		s.facets[string(nameOf(name))] = name
	}
	var result *index.Result
	err := pgx.BeginTxFunc(ctx, x.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		s.tx = tx
		if err = s.collect(ctx); err == nil {
			result, err = s.result(ctx)
		}
		return err
	})
	if err != nil {
		return nil, wrap(err)
	}
	return result, nil
}

// A search is one query being answered.
type search struct {
	index.Query
	index  *Index
	tx     pgx.Tx
	parsed *fulltext.Query
	ranked []int
	facets map[string]string // names by digest

	positions *fulltext.MatchPositions
	totals    *totals
	idfs      []float64

	ranking fulltext.Ranking
	tally   fulltext.Tally
}

// query runs the SQL that spell returns. It is planned for its arguments, and
// stays out of the cache of the application's prepared statements.
func (s *search) query(ctx context.Context, spell func(*statement) string) pgx.Rows {
	st := &statement{search: s}
	sql := s.index.schema.SQL(spell(st))
	rows, _ := s.tx.Query(ctx, sql, append([]any{pgx.QueryExecModeDescribeExec}, st.args...)...) // the rows carry the error
	return rows
}

// collect gives every match to the ranking and the tally.
func (s *search) collect(ctx context.Context) error {
	if s.parsed.Wordless {
		return nil
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	var (
		c           fulltext.Candidate
		title, text int
		measures    []int32
		values      [][]byte
		digest      = len(nameOf(""))
	)
	_, err := pgx.ForEachRow(s.query(ctx, (*statement).matches), []any{&c.ID, &c.Date, &title, &text, &measures, &values}, func() error {
		c.Score = s.score(measures, fulltext.SizeOf(title, text))
		s.ranking.Add(c)
		for _, v := range values {
			s.tally.Add(fulltext.Value{Field: s.facets[string(v[:digest])], Text: string(v[digest:])})
		}
		return nil
	})
	return err
}

// prepare loads what scores depend on. IDFs count only documents in the
// reader's scope, so that no score tells what the others contain.
func (s *search) prepare(ctx context.Context) (err error) {
	if len(s.ranked) > 0 {
		if s.totals, err = s.index.loadTotals(ctx, s.tx); err != nil {
			return err
		}
	}
	// The planner does not see what unpacking a tsvector costs, and compiling
	// these statements takes longer than running them.
	if _, err := s.tx.Exec(ctx, "SET LOCAL enable_seqscan = off; SET LOCAL jit = off"); err != nil || len(s.ranked) < 2 {
		return err
	}
	counts, err := pgx.CollectOneRow(s.query(ctx, (*statement).counts), pgx.RowTo[[]int64])
	for _, having := range counts {
		s.idfs = append(s.idfs, fulltext.IDF(having, s.totals.documents))
	}
	return err
}

// titleCount is what an occurrence in the title adds to a measure: more than
// those in the scored passages of a text do, short of contrived ones.
const titleCount = 1 << 16

// score reads a measure for each reading of each ranked item, and then one for
// each pair of neighbours that says whether they stand together.
func (s *search) score(measures []int32, size fulltext.Size) float64 {
	if len(s.ranked) == 0 {
		return 0
	}
	s.positions.Reset()
	for _, n := range s.ranked {
		for r := range s.parsed.Items[n].Readings {
			s.positions.AddCount(n, r, fulltext.Title, int(measures[0]/titleCount))
			s.positions.AddCount(n, r, fulltext.Body, int(measures[0]%titleCount))
			measures = measures[1:]
		}
	}
	termScores := s.positions.TermScores(size, s.totals.meanText)
	for i, together := range measures {
		if together > 0 {
			fulltext.Together(termScores, i+1)
		}
	}
	return fulltext.Score(termScores, s.idfs)
}

func (s *search) result(ctx context.Context) (*index.Result, error) {
	page, total := s.ranking.Page()
	result := &index.Result{Total: total, Facets: backend.Facets(s.tally, s.Facets)}
	if len(page) == 0 {
		return result, nil
	}
	ids, places := make([]int64, len(page)), make(map[int64]int, len(page))
	for i, c := range page {
		ids[i], places[c.ID] = c.ID, i
	}
	result.Hits = make([]index.Hit, len(page))
	rows, _ := s.tx.Query(ctx, s.index.schema.SQL(`SELECT id, source, key, head, text
		FROM {schema}.documents JOIN {schema}.contents ON document = id WHERE id = ANY ($1)`), ids)
	var id int64
	var r row
	matcher := fulltext.NewMatcher(s.parsed)
	_, err := pgx.ForEachRow(rows, []any{&id, &r.source, &r.key, &r.hitFields, &r.text}, func() error {
		d, err := r.decode()
		if err == nil {
			result.Hits[places[id]] = backend.Hit(d, matcher, page[places[id]].Score)
		}
		return err
	})
	return result, err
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
