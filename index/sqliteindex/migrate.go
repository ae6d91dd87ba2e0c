package sqliteindex

import (
	"context"
	"errors"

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
	var next []entry
	bytes := int64(0)
	err = tx.Query("SELECT id, acl, bytes FROM documents WHERE id > ? ORDER BY id LIMIT ?", func(row *sqlite3.Stmt) error {
		if bytes < backend.MigratedBytes {
			next = append(next, entry{id: row.ColumnInt64(0), acl: row.ColumnInt64(1)})
			bytes += row.ColumnInt64(2)
		}
		return nil
	}, last, backend.MigratedDocuments)
	if err != nil || len(next) == 0 {
		return true, err
	}
	for _, e := range next {
		d, err := loadSearchable(tx, e.id)
		if err != nil {
			return false, err
		}
		text := backend.TextOf(d)
		id := withLanguages(e.id&^listingBit, text.Languages)
		err = errors.Join(
			renumber(tx, e.id, id),
			tx.Exec("UPDATE documents SET fingerprint = ? WHERE id = ?", []byte(text.Fingerprint(d.Source, d.Key)), id),
			b.addValues(id, d))
		if err != nil {
			return false, err
		}
		b.newTerms[id] = pendingTerms{e.acl, d}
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

func renumber(tx *sqlitedb.Tx, from, to int64) error {
	if from == to {
		return nil
	}
	return errors.Join(
		tx.Exec("UPDATE documents SET id = ? WHERE id = ?", to, from),
		tx.Exec("UPDATE contents SET id = ? WHERE id = ?", to, from),
		tx.Exec("UPDATE field_values SET document = ? WHERE document = ?", to, from))
}
