package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/index"
)

// list calls fn with batch after batch of the index's documents: their keys, and
// their versions by key.
func (l *Ledger) list(ctx context.Context, fn func(keys []string, versions map[string]int64) error) error {
	var keys []string
	versions := map[string]int64{}
	for ref, err := range l.Indexer.List(ctx, l.Source) {
		if err != nil {
			return fmt.Errorf("listing the index: %w", err)
		}
		l.floor.Store(max(l.floor.Load(), ref.Version))
		keys, versions[ref.Key] = append(keys, ref.Key), ref.Version
		if len(keys) == BatchSize {
			if err := fn(keys, versions); err != nil {
				return err
			}
			keys, versions = nil, map[string]int64{}
		}
	}
	return fn(keys, versions)
}

var errMismatch = errors.New("index and state differ")

// Agrees reports whether the index holds the documents that the records say, in
// the versions that they say. An index that cannot list is believed.
func (l *Ledger) Agrees(ctx context.Context) (bool, error) {
	clean := 0
	err := l.list(ctx, func(keys []string, versions map[string]int64) error {
		pages, err := l.Load(ctx, keys, false)
		for _, p := range pages {
			if !p.Doc.Accounts(versions[p.Key]) {
				return errMismatch
			}
			if !p.Doc.Dirty {
				clean++
			}
		}
		return err
	})
	if err == nil {
		err = l.Scan(ctx, backend.ScanQuery{SkipInert: true}, func(pages []*page.Page) error {
			for _, p := range pages {
				if p.Doc.Present && !p.Doc.Dirty {
					clean--
				}
			}
			return nil
		})
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return true, nil
	case errors.Is(err, errMismatch):
		return false, nil
	}
	return clean == 0, err
}

// Reconcile makes the records say what the index holds, so that the run of the
// given epoch rewrites or deletes every document there is. hooked says that the
// documents may have their ACLs from a hook.
func (l *Ledger) Reconcile(ctx context.Context, epoch int64, hooked bool) error {
	err := l.list(ctx, func(keys []string, versions map[string]int64) error {
		_, err := l.ReviseKeys(ctx, keys, func(e *Edit) (bool, error) {
			p, version := &e.After, versions[e.After.Key]
			if !p.Doc.Accounts(version) {
				foreign := version > p.Doc.Version
				if foreign {
					p.Listings = nil // older than the ACL that the document has
				}
				p.Doc = page.Doc{Dirty: true, Version: max(version, p.Doc.Version), HookACL: hooked, Withdrawn: p.Doc.Withdrawn, Foreign: foreign || p.Doc.Foreign}
			}
			p.Doc.Present, p.Doc.Checked = true, epoch
			return true, nil
		})
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return err
	}
	return l.ReviseAll(ctx, func(e *Edit) (bool, error) {
		p := &e.After
		missing := p.Doc.Maybe() && p.Doc.Checked != epoch
		if missing {
			p.Doc, p.Held = page.Doc{Version: p.Doc.Version}, false
		}
		return missing, nil
	}, nil)
}

// Empty deletes all documents of the source, whether the records know them or not.
func (l *Ledger) Empty(ctx context.Context) error {
	err := l.ReviseAll(ctx, func(e *Edit) (bool, error) {
		if e.After.Doc.Maybe() {
			e.Write = e.After.Remove(0)
		}
		return false, nil
	}, func(edits []*Edit) error {
		var errs []error
		for _, e := range edits {
			errs = append(errs, e.Refused)
		}
		return errors.Join(errs...)
	})
	if err != nil {
		return err
	}
	err = l.list(ctx, func(keys []string, versions map[string]int64) error {
		if len(keys) == 0 {
			return nil
		}
		refs := make([]index.Ref, len(keys))
		for i, key := range keys {
			refs[i] = index.Ref{Source: l.Source, Key: key, Version: l.version(versions[key])}
		}
		return l.Indexer.Delete(ctx, refs)
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// DryRunCopy returns a copy of a source's state in memory, and an index that lists
// what the real one has but takes no write.
func DryRunCopy(ctx context.Context, source string, from backend.Store, real index.Indexer) (backend.Storage, index.Indexer, error) {
	to := backend.NewMemory()
	state, err := from.State(ctx, source)
	if err == nil {
		_, err = to.SaveState(ctx, source, backend.State{Payload: state.Payload})
	}
	for q := (backend.ScanQuery{Source: source, Limit: BatchSize, Links: true}); err == nil; {
		var records []backend.Record
		if records, err = from.Scan(ctx, q); err != nil || len(records) == 0 {
			break
		}
		for i := range records {
			records[i].Revision, records[i].SetLinks = 0, true
		}
		_, err = to.SaveRecords(ctx, source, records)
		q.After = records[len(records)-1].Key
	}
	return to, readOnlyIndex{real}, err
}

type readOnlyIndex struct{ real index.Indexer }

func (readOnlyIndex) Upsert(context.Context, []*index.Document) error { return nil }
func (readOnlyIndex) Delete(context.Context, []index.Ref) error       { return nil }
func (readOnlyIndex) SetACL(context.Context, []index.ACLChange) error { return nil }
func (i readOnlyIndex) List(ctx context.Context, source string) iter.Seq2[index.Ref, error] {
	return i.real.List(ctx, source)
}
