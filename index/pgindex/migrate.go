package pgindex

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/index/internal/migration"
	"github.com/spinne/spinne/internal/pgdb"
)

// reindex makes the passages of the next documents that have none, by rising ids.
func reindex(ctx context.Context, tx pgx.Tx, schema pgdb.Schema) (done bool, err error) {
	rows, _ := tx.Query(ctx, schema.SQL(`SELECT id FROM (
		SELECT id, sum(text_bytes) OVER (ORDER BY id) - text_bytes AS before FROM {schema}.documents
		WHERE id > (SELECT last FROM {schema}.reindexed) AND deleted IS NULL ORDER BY id LIMIT $1) d WHERE before < $2 ORDER BY id`),
		backend.MigratedDocuments, backend.MigratedBytes)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return false, err
	}
	if len(ids) == 0 {
		_, err := tx.Exec(ctx, schema.SQL("DROP TABLE {schema}.reindexed"))
		return true, err
	}
	docs := map[int64]*index.Document{}
	if err := loadSearchable(ctx, tx, schema, ids, func(id int64, d *index.Document) { docs[id] = d }); err != nil {
		return false, err
	}
	w := newWriter(tx, schema)
	for id, d := range docs {
		w.queue("UPDATE {schema}.documents SET fingerprint = $2 WHERE id = $1", id, []byte(backend.TextOf(d).Fingerprint(d.Source, d.Key)))
		w.addValues(id, d)
		if err := w.addTerms(ctx, id, d); err != nil {
			return false, err
		}
	}
	var indexed, total int
	w.queue("UPDATE {schema}.reindexed SET last = $1, done = done + $2 RETURNING done, total", ids[len(ids)-1], len(ids)).
		QueryRow(func(row pgx.Row) error { return row.Scan(&indexed, &total) })
	if err := w.finish(ctx); err != nil {
		return false, err
	}
	migration.Report(ctx, indexed, total)
	return false, nil
}
