package sqliteindex

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/index/internal/tombstone"
	"github.com/spinne/spinne/internal/fulltext"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// A batch is one writing transaction. It saves up the changes to the terms:
// FTS5 writes a segment whenever a rowid is lower than the one before, or a
// statement that may change several rows comes between.
type batch struct {
	index    *Index
	tx       *sqlitedb.Tx
	now      time.Time
	totals   totals
	aclUses  map[int64]int64 // changes
	oldTerms []int64
	newTerms map[int64]pendingTerms
	entries  map[string]bool // for the dictionary
}

type pendingTerms struct {
	acl      int64
	document *index.Document
}

type totals struct {
	serial, documents, bytes int64
	languages                fulltext.Languages
}

func loadTotals(tx *sqlitedb.Tx) (t totals, err error) {
	err = tx.Query("SELECT serial, documents, bytes, languages FROM totals", func(row *sqlite3.Stmt) error {
		t = totals{row.ColumnInt64(0), row.ColumnInt64(1), row.ColumnInt64(2), fulltext.Languages(row.ColumnInt64(3))}
		return nil
	})
	return t, err
}

// write applies items in one transaction.
func write[T any](ctx context.Context, x *Index, items []T, apply func(*batch, T) error) error {
	if len(items) == 0 {
		return ctx.Err()
	}
	var b *batch
	err := x.db.Write(ctx, func(tx *sqlitedb.Tx) (err error) {
		if b, err = x.newBatch(tx); err != nil {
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
		return b.finish()
	})
	if err == nil {
		x.entered.note(b.entries)
	}
	return err
}

func (x *Index) newBatch(tx *sqlitedb.Tx) (*batch, error) {
	totals, err := loadTotals(tx)
	return &batch{
		index: x, tx: tx, now: time.Now(), totals: totals,
		aclUses: map[int64]int64{}, newTerms: map[int64]pendingTerms{}, entries: map[string]bool{},
	}, err
}

func (b *batch) dropTerms(id int64) {
	if _, ok := b.newTerms[id]; ok {
		delete(b.newTerms, id)
	} else {
		b.oldTerms = append(b.oldTerms, id)
	}
}

func (b *batch) finish() error {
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
		pending := b.newTerms[id]
		text := backend.TextOf(pending.document)
		entries, err := b.index.tokenizer.insert(b.tx, id, text, labelsOf(pending.document, pending.acl))
		if err != nil {
			return err
		}
		b.index.entered.addMissing(b.entries, entries)
		b.totals.languages |= text.Languages
	}
	if err := enter(b.tx, b.entries); err != nil {
		return err
	}
	t := b.totals
	return b.tx.Exec("UPDATE totals SET serial = ?, documents = ?, bytes = ?, languages = ?", t.serial, t.documents, t.bytes, int64(t.languages))
}
