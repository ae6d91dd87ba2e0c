package pgindex

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/index/internal/tombstone"
	"github.com/spinne/spinne/internal/fulltext"
	"github.com/spinne/spinne/internal/pgdb"
)

// Upsert implements [index.Indexer]. Besides documents that fail their Check, it
// refuses those of more than 256 MiB, and those whose ACL changes between grant
// and deny thousands of times.
func (x *Index) Upsert(ctx context.Context, docs []*index.Document) error {
	writes, refused := backend.Prepare(docs, (*index.Document).Ref)
	return x.write(ctx, refused, func(w *writer) error {
		applied := map[int64]content{}
		for _, write := range writes {
			if c, err := encode(write.Item); err != nil {
				w.refused.Add(write.Ref, err)
			} else {
				w.replace(write.Name, write.Ref, &c, func(id int64) { applied[id] = c })
			}
		}
		if err := w.clear(ctx); err != nil {
			return err
		}
		for _, id := range w.replaced {
			if err := w.fill(ctx, id, applied[id]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Delete implements [index.Indexer].
func (x *Index) Delete(ctx context.Context, refs []index.Ref) error {
	writes, refused := backend.Prepare(refs, func(r index.Ref) index.Ref { return r })
	return x.write(ctx, refused, func(w *writer) error {
		for _, write := range writes {
			w.replace(write.Name, write.Ref, nil, func(int64) {})
		}
		if err := w.clear(ctx); err != nil {
			return err
		}
		w.queue(`DELETE FROM {schema}.documents WHERE id IN (
			SELECT id FROM {schema}.documents WHERE deleted < now() - make_interval(secs => $1) LIMIT 10000 FOR UPDATE SKIP LOCKED)`,
			tombstone.Life.Seconds())
		return nil
	})
}

// SetACL implements [index.Indexer]. Its cost does not depend on the documents'
// lengths.
func (x *Index) SetACL(ctx context.Context, changes []index.ACLChange) error {
	writes, refused := backend.Prepare(changes, func(c index.ACLChange) index.Ref { return c.Ref })
	return x.write(ctx, refused, func(w *writer) error {
		for _, write := range writes {
			c, err := encodeACL(write.Item.ACL)
			if err != nil {
				w.refused.Add(write.Ref, err)
				continue
			}
			// A tombstone has no acl. A test of deleted could draw the planner to the wrong index.
			w.queue(`UPDATE {schema}.documents SET version = $2, acl = $3, readers = $4, rules = $5
				WHERE name = $1 AND version <= $2 AND acl IS NOT NULL`, write.Name, write.Ref.Version, c.written, c.readers, c.rules)
		}
		return nil
	})
}

// A writer is one transaction. It sends its statements in few round trips.
type writer struct {
	tx       pgx.Tx
	schema   pgdb.Schema
	batch    *pgx.Batch
	bytes    int // of the contents in batch
	refused  backend.Refusals
	replaced []int64 // the documents to which a write applied

	entries   map[string]bool // for the dictionary
	languages fulltext.Languages
}

func newWriter(tx pgx.Tx, schema pgdb.Schema) writer {
	return writer{tx: tx, schema: schema, batch: &pgx.Batch{}, entries: map[string]bool{}}
}

const maxQueued = 4 << 20 // bytes

// write runs fn in a transaction, and again if the server went away. It returns
// the items that were refused before, and those that fn adds.
func (x *Index) write(ctx context.Context, refused backend.Refusals, fn func(*writer) error) error {
	var w writer
	err := pgdb.Retry(ctx, func() error {
		return pgx.BeginTxFunc(ctx, x.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
			w = newWriter(tx, x.schema)
			w.refused = slices.Clip(refused)
			// The write must survive a crash, even if the application's own need not.
			w.queue("SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'")
			w.queue(pgdb.NoStall)
			if err := fn(&w); err != nil {
				return err
			}
			return w.finish(ctx)
		})
	})
	return w.refused.Or(wrap(err))
}

func (w *writer) queue(sql string, args ...any) *pgx.QueuedQuery {
	return w.batch.Queue(w.schema.SQL(sql), args...)
}

func (w *writer) flush(ctx context.Context) error {
	batch := w.batch
	w.batch, w.bytes = &pgx.Batch{}, 0
	return w.tx.SendBatch(ctx, batch).Close()
}

// grew notes that so many bytes were queued, and sends the queue if it is long.
func (w *writer) grew(ctx context.Context, bytes int) error {
	const statement = 200
	if w.bytes += bytes + statement; w.bytes < maxQueued {
		return nil
	}
	return w.flush(ctx)
}

// replace writes a document's row, as a tombstone if c is nil, and calls applied
// unless a later write came first.
func (w *writer) replace(name []byte, ref index.Ref, c *content, applied func(id int64)) {
	deleted := c == nil
	if deleted {
		c = &content{Document: &index.Document{}}
	}
	text := backend.TextOf(c.Document)
	w.queue(`INSERT INTO {schema}.documents AS d (name, source_name, source, key, version, deleted, date, title_bytes, text_bytes, acl, readers, rules, listing, fingerprint)
		VALUES ($1, $2, $3, $4, $5, CASE WHEN $6 THEN now() END, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (name) DO UPDATE SET version = $5, deleted = excluded.deleted, date = $7, title_bytes = $8, text_bytes = $9,
			acl = $10, readers = $11, rules = $12, listing = $13, fingerprint = $14
		WHERE d.version <= $5 RETURNING id`,
		name, nameOf(ref.Source), []byte(ref.Source), []byte(ref.Key), ref.Version, deleted,
		fulltext.Date(c.Modified), len(c.Title), text.Length(), c.acl.written, c.acl.readers, c.acl.rules,
		c.Listing, []byte(text.Fingerprint(ref.Source, ref.Key)),
	).QueryRow(func(row pgx.Row) error {
		var id int64
		err := row.Scan(&id)
		if err == nil {
			w.replaced = append(w.replaced, id)
			applied(id)
		} else if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		return err
	})
}

// clear removes what else the replaced documents had.
func (w *writer) clear(ctx context.Context) error {
	if err := w.flush(ctx); err != nil {
		return err
	}
	for _, table := range [...]string{"contents", "passages", "field_values"} {
		w.queue("DELETE FROM {schema}."+table+" WHERE document = ANY ($1)", w.replaced)
	}
	return nil
}

// fill writes the content, field values and terms of a document.
func (w *writer) fill(ctx context.Context, id int64, c content) error {
	w.queue("INSERT INTO {schema}.contents VALUES ($1, $2, $3, $4, $5)", id, c.hitFields, []byte(c.Text), c.extraFields, backend.EncodeSections(c.Sections))
	w.addValues(id, c.Document)
	if err := w.grew(ctx, len(c.hitFields)+len(c.Text)+len(c.extraFields)); err != nil {
		return err
	}
	return w.addTerms(ctx, id, c.Document)
}

// addValues writes those of a document's values that it does not have yet.
func (w *writer) addValues(id int64, d *index.Document) {
	var fields, labels, values [][]byte
	for _, v := range backend.ValuesOf(d) {
		fields, labels, values = append(fields, nameOf(v.Field)), append(labels, backend.Digest(v.Field, v.Text)), append(values, []byte(v.Text))
	}
	w.queue("INSERT INTO {schema}.field_values SELECT $1, * FROM unnest($2::bytea[], $3::bytea[], $4::bytea[]) ON CONFLICT DO NOTHING", id, fields, labels, values)
}

func (w *writer) addTerms(ctx context.Context, id int64, d *index.Document) error {
	text, analyzer := backend.TextOf(d), fulltext.BorrowAnalyzer()
	defer analyzer.Release()
	analyzer.Begin(text)
	number := 0
	add := func(passage string) error {
		number++
		w.queue("INSERT INTO {schema}.passages VALUES ($1, $2, $3::text::tsvector)", id, number, passage)
		return w.grew(ctx, len(passage))
	}
	if err := new(cutter).cut(analyzer, add); err != nil {
		return err
	}
	number = max(number, scoredPassages)
	for _, passage := range entryPassages(analyzer.Entries()) {
		if err := add(passage); err != nil {
			return err
		}
	}
	for _, entry := range analyzer.Entries() {
		w.entries[entry] = true
	}
	w.languages |= text.Languages
	return nil
}

// finish sends what is left. The rows that all writers share come last and in order,
// so that two writers never wait for each other.
func (w *writer) finish(ctx context.Context) error {
	const atOnce = 50_000
	for group := range slices.Chunk(slices.Sorted(maps.Keys(w.entries)), atOnce) {
		lengths, entries := make([]int16, len(group)), make([][]byte, len(group))
		for i, entry := range group {
			lengths[i], entries[i] = int16(fulltext.EntryLength(entry)), []byte(entry)
		}
		w.queue("INSERT INTO {schema}.dictionary SELECT * FROM unnest($1::smallint[], $2::bytea[]) ON CONFLICT DO NOTHING", lengths, entries)
	}
	if w.languages != 0 {
		w.queue("INSERT INTO {schema}.languages VALUES ($1) ON CONFLICT DO NOTHING", int32(w.languages))
	}
	return w.flush(ctx)
}
