package opensearch

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/index/internal/tombstone"
)

// Upsert implements [index.Indexer]. Besides documents that fail their Check, it
// refuses those that the server does, those with a negative Version, and those
// whose ACL changes between grant and deny thousands of times.
func (x *Index) Upsert(ctx context.Context, docs []*index.Document) error {
	writes, refused := backend.Prepare(docs, (*index.Document).Ref)
	b := &bulk{index: x, refused: refused}
	for _, w := range writes {
		if err := b.addDocument(ctx, w.Item, notOlder); err != nil {
			return x.wrap(err)
		}
	}
	err := b.flush(ctx)
	return b.refused.Or(x.wrap(err))
}

// Delete implements [index.Indexer]. The server would forget the version of a
// deleted document within a minute, so an empty one takes its place for a week.
func (x *Index) Delete(ctx context.Context, refs []index.Ref) error {
	writes, refused := backend.Prepare(refs, func(r index.Ref) index.Ref { return r })
	b, now := &bulk{index: x, refused: refused}, time.Now().UTC()
	for _, w := range writes {
		if err := b.add(ctx, w.Ref, notOlder, stored{Deleted: now}); err != nil {
			return x.wrap(err)
		}
	}
	if err := b.flush(ctx); err != nil {
		return x.wrap(err)
	}
	x.prune(ctx, now)
	return b.refused.Or(nil)
}

type pruneAnswer struct{}

func (pruneAnswer) check() error { return nil }

// prune removes old tombstones, once an hour at most. If it fails they only stay
// longer, which is no reason to fail a write.
func (x *Index) prune(ctx context.Context, now time.Time) {
	last := x.pruned.Load()
	if now.Sub(time.Unix(last, 0)) < time.Hour || !x.pruned.CompareAndSwap(last, now.Unix()) {
		return
	}
	before := now.Add(-tombstone.Life).UnixMilli()
	_, _ = post[pruneAnswer](ctx, x, 0, "/_delete_by_query?conflicts=proceed&max_docs=100000", struct {
		Query query `json:"query"`
	}{query{Range: map[string]bounds{"deleted": {Below: &before, Format: "epoch_millis"}}}})
}

// SetACL implements [index.Indexer]. It reads each document and writes it anew.
func (x *Index) SetACL(ctx context.Context, changes []index.ACLChange) error {
	writes, refused := backend.Prepare(changes, func(c index.ACLChange) index.Ref { return c.Ref })
	b := &bulk{index: x, refused: refused}
	// A write that lost finds the next time that it is too old, or of equal version.
	for range 3 {
		if err := x.rewrite(ctx, b, writes); err != nil {
			return x.wrap(err)
		}
		writes = slices.DeleteFunc(writes, func(w backend.Write[index.ACLChange]) bool { return !slices.Contains(b.lost, w.Ref) })
		if b.lost = nil; len(writes) == 0 {
			return b.refused.Or(nil)
		}
	}
	return x.wrap(errors.New("documents keep changing while their ACLs are set"))
}

func (x *Index) rewrite(ctx context.Context, b *bulk, writes []backend.Write[index.ACLChange]) error {
	for group := range slices.Chunk(writes, documentsAtOnce) {
		ids := make([]string, len(group))
		for i, w := range group {
			ids[i] = idOf(w.Name)
		}
		docs, err := x.load(ctx, x.retryTime, ids)
		if err != nil {
			return err
		}
		for i, d := range docs {
			change := group[i].Item
			if d == nil || d.Version > change.Ref.Version || d.Version == change.Ref.Version && reflect.DeepEqual(d.ACL, change.ACL) {
				continue
			}
			// The strict rule keeps what was read from replacing a write of the same
			// version that came in between.
			rule := newer
			if d.Version == change.Ref.Version {
				rule = notOlder
			}
			d.Version, d.ACL = change.Ref.Version, change.ACL
			if err := b.addDocument(ctx, d, rule); err != nil {
				return err
			}
		}
	}
	return b.flush(ctx)
}
