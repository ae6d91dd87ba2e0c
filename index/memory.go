package index

import (
	"context"
	"iter"
	"sync"
	"time"
)

// Memory is an [Indexer] and [Searcher] that lasts as long as the process. A
// search reads every document that the reader may see, so it suits tests and
// sites of a few thousand pages.
type Memory struct {
	mu      sync.RWMutex
	catalog catalog[*Document]
}

// NewMemory returns an empty index.
func NewMemory() *Memory { return &Memory{} }

// Upsert implements [Indexer].
func (m *Memory) Upsert(ctx context.Context, docs []*Document) error {
	return writeMemory(ctx, m, docs, func(d *Document) { m.catalog.upsert(d, d.clone()) })
}

// Delete implements [Indexer].
func (m *Memory) Delete(ctx context.Context, refs []Ref) error {
	now := time.Now()
	return writeMemory(ctx, m, refs, func(ref Ref) { m.catalog.delete(ref, now) })
}

// SetACL implements [Indexer].
func (m *Memory) SetACL(ctx context.Context, changes []ACLChange) error {
	return writeMemory(ctx, m, changes, m.catalog.setACL)
}

func writeMemory[T Item](ctx context.Context, m *Memory, batch []T, apply func(T)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	batch, refused := Sift(batch)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.catalog.prune(time.Now())
	for _, item := range batch {
		apply(item)
	}
	return refused
}

// List implements [Indexer].
func (m *Memory) List(ctx context.Context, source string) iter.Seq2[Ref, error] {
	return m.lockedCatalog().list(ctx, source)
}

// Search implements [Searcher].
func (m *Memory) Search(ctx context.Context, q Query) (*Result, error) {
	return m.lockedCatalog().search(ctx, q)
}

// Get implements [Searcher].
func (m *Memory) Get(ctx context.Context, l Lookup) (*Document, error) {
	return m.lockedCatalog().lookup(ctx, l)
}

// ScanUnrestricted implements [Searcher].
func (m *Memory) ScanUnrestricted(ctx context.Context, source string) iter.Seq2[*Document, error] {
	return m.lockedCatalog().scan(ctx, source)
}

func (m *Memory) lockedCatalog() lockedCatalog[*Document] {
	return func(read func(*catalog[*Document], loader[*Document]) error) error {
		m.mu.RLock()
		defer m.mu.RUnlock()
		return read(&m.catalog, func(d *Document) (Document, error) { return *d, nil })
	}
}
