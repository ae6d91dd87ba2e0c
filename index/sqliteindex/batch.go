package sqliteindex

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/tombstone"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// A batch is one writing transaction. It saves up the changes to the terms:
// FTS5 writes a segment whenever a rowid is lower than the one before, or a
// statement that may change several rows comes between.
type batch struct {
	tx       *sqlitedb.Tx
	now      time.Time
	totals   totals
	aclUses  map[int64]int64 // changes
	oldTerms []int64
	newTerms map[int64]pendingTerms
}

type pendingTerms struct {
	acl      int64
	document *index.Document
}

type totals struct{ serial, documents, bytes int64 }

func loadTotals(tx *sqlitedb.Tx) (t totals, err error) {
	err = tx.Query("SELECT serial, documents, bytes FROM totals", func(row *sqlite3.Stmt) error {
		t = totals{row.ColumnInt64(0), row.ColumnInt64(1), row.ColumnInt64(2)}
		return nil
	})
	return t, err
}

// write applies items in one transaction.
func write[T any](ctx context.Context, x *Index, items []T, apply func(*batch, T) error) error {
	if len(items) == 0 {
		return ctx.Err()
	}
	return x.db.Write(ctx, func(tx *sqlitedb.Tx) (err error) {
		b := &batch{tx: tx, now: time.Now(), aclUses: map[int64]int64{}, newTerms: map[int64]pendingTerms{}}
		if b.totals, err = loadTotals(tx); err != nil {
			return err
		}
		if err := tx.Exec("DELETE FROM tombstones WHERE deleted < ?", b.now.Add(-tombstone.Life).Unix()); err != nil {
			return err
		}
		for _, item := range items {
			if err := apply(b, item); err != nil {
				return err
			}
		}
		return b.finish(&x.tokenizer)
	})
}

func (b *batch) dropTerms(id int64) {
	if _, ok := b.newTerms[id]; ok {
		delete(b.newTerms, id)
	} else {
		b.oldTerms = append(b.oldTerms, id)
	}
}

func (b *batch) finish(t *tokenizer) error {
	if err := b.tx.Exec("UPDATE totals SET serial = ?, documents = ?, bytes = ?", b.totals.serial, b.totals.documents, b.totals.bytes); err != nil {
		return err
	}
	for id, change := range b.aclUses {
		if err := countUses(b.tx, id, change); err != nil {
			return err
		}
	}
	slices.Sort(b.oldTerms)
	for _, id := range b.oldTerms {
		if err := b.tx.Exec("DELETE FROM terms WHERE rowid = ?", id); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(b.newTerms)) {
		if err := t.insert(b.tx, id, b.newTerms[id].acl, b.newTerms[id].document); err != nil {
			return err
		}
	}
	return nil
}
