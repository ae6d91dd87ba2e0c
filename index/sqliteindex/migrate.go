package sqliteindex

import (
	"context"

	"github.com/ncruces/go-sqlite3"

	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/index/internal/migration"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// reindex makes the terms of the next documents that have none. It goes by rising
// ids, so the last row of terms says how far it came.
func (x *Index) reindex(ctx context.Context, tx *sqlitedb.Tx) (done bool, err error) {
	last, err := tx.Int("SELECT max(id) FROM terms_docsize")
	if err != nil {
		return false, err
	}
	b, err := x.newBatch(tx)
	if err != nil {
		return false, err
	}
	bytes := 0
	err = tx.Query("SELECT id, acl FROM documents WHERE id > ? ORDER BY id LIMIT ?", func(row *sqlite3.Stmt) error {
		if bytes > backend.MigratedBytes {
			return nil
		}
		d, err := loadSearchable(tx, row.ColumnInt64(0))
		if err == nil {
			b.newTerms[row.ColumnInt64(0)] = pendingTerms{row.ColumnInt64(1), d}
			bytes += len(d.Text)
		}
		return err
	}, last, backend.MigratedDocuments)
	if err != nil || len(b.newTerms) == 0 {
		return true, err
	}
	if err := b.finish(); err != nil {
		return false, err
	}
	indexed, err := tx.Int("SELECT count(*) FROM terms_docsize")
	if err == nil {
		migration.Report(ctx, int(indexed), int(b.totals.documents))
	}
	return false, err
}
