// Package sqlitestore keeps a crawler's state in one SQLite file, without cgo.
//
// Any number of sources can share the file, and other processes can read it, to
// explain a URL or list runs, while a run is under way. It must be on a local
// disk. Beside it SQLite keeps its -wal and -shm files, and this package a folder
// of empty lock files.
package sqlitestore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/lease"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// Links have a table of their own, so that saving a record does not rewrite them.
const format1 = `
CREATE TABLE sources (
	id       INTEGER PRIMARY KEY,
	name     TEXT NOT NULL UNIQUE,
	revision INTEGER NOT NULL DEFAULT 0,
	payload  BLOB
) STRICT;
CREATE TABLE records (
	source   INTEGER NOT NULL,
	key      TEXT NOT NULL,
	revision INTEGER NOT NULL,
	links    INTEGER, -- their id
	inert    INTEGER NOT NULL,
	reason   TEXT NOT NULL,
	payload  BLOB,
	PRIMARY KEY (source, key)
) STRICT, WITHOUT ROWID;
CREATE TABLE links (
	id   INTEGER PRIMARY KEY,
	data BLOB NOT NULL
) STRICT;
CREATE TABLE runs (
	source  INTEGER NOT NULL,
	number  INTEGER NOT NULL,
	payload BLOB,
	PRIMARY KEY (source, number)
) STRICT;
CREATE TABLE frontiers (
	id     INTEGER PRIMARY KEY,
	source TEXT NOT NULL,
	kind   TEXT NOT NULL,
	number INTEGER NOT NULL,
	serial INTEGER NOT NULL DEFAULT 0, -- of its newest task
	UNIQUE (source, kind, number)
) STRICT;
CREATE TABLE tasks (
	frontier INTEGER NOT NULL,
	key      TEXT NOT NULL,
	queue    TEXT NOT NULL,
	depth    INTEGER NOT NULL,
	hops     INTEGER NOT NULL,
	priority INTEGER NOT NULL,
	serial   INTEGER NOT NULL,
	due      INTEGER NOT NULL DEFAULT 0, -- Unix nanoseconds
	attempts INTEGER NOT NULL DEFAULT 0,
	done     INTEGER NOT NULL DEFAULT 0,
	payload  BLOB,
	PRIMARY KEY (frontier, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX pending ON tasks (frontier, queue, due, priority DESC, depth, serial) WHERE done = 0;
`

// Storage is a [backend.Storage] in an SQLite file. It is safe for concurrent use.
type Storage struct {
	db    *sqlitedb.DB
	locks string

	// Leases are in memory: the lock lets only one process work on a run.
	mu     sync.Mutex
	leases map[backend.RunID]*lease.Table
	tokens int64
}

var _ backend.Storage = (*Storage)(nil)

// Open opens the file at path, and creates it and its folder if need be. It
// refuses a file that is damaged or from a newer release, and never replaces one.
func Open(ctx context.Context, path string) (*Storage, error) {
	db, err := sqlitedb.Open(ctx, path, sqlitedb.Format{
		Kind:       sqlitedb.State,
		Migrations: []sqlitedb.Migration{{SQL: format1}},
		ShortReads: true,
		Rebuild:    "Restore it from a backup, or delete it: the next run is then a full one, which rebuilds it and keeps the index searchable.",
	})
	if err != nil {
		return nil, err
	}
	// Every name of the file must lead to the same locks.
	if path, err = filepath.EvalSymlinks(path); err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return &Storage{db: db, locks: path + "-locks", leases: map[backend.RunID]*lease.Table{}}, nil
}

// Close closes the file. No run may be under way.
func (s *Storage) Close() error { return s.db.Close() }

// Lock takes an operating-system lock, which a killed process does not keep.
func (s *Storage) Lock(ctx context.Context, source string, kind backend.Kind) (backend.Lock, error) {
	if err := ctx.Err(); err != nil {
		return backend.Lock{}, err
	}
	if err := os.MkdirAll(s.locks, 0o700); err != nil {
		return backend.Lock{}, err
	}
	name := sha256.Sum256([]byte(string(kind) + " " + source))
	file := flock.New(filepath.Join(s.locks, fmt.Sprintf("%x", name[:16])))
	if locked, err := file.TryLock(); err != nil {
		return backend.Lock{}, fmt.Errorf("locking source %q: %w", source, err)
	} else if !locked {
		return backend.Lock{}, fmt.Errorf("%s of source %q: %w", kind, source, backend.ErrBusy)
	}
	return backend.Lock{Unlock: sync.OnceValue(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.DeleteFunc(s.leases, func(run backend.RunID, _ *lease.Table) bool { return run.Source == source && run.Kind == kind })
		return file.Unlock()
	})}, nil
}
