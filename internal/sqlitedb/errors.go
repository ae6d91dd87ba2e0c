package sqlitedb

import (
	"context"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

var (
	// ErrDamaged is in the errors about a file that is corrupt, cut off or no
	// database. A transaction that cannot decode what it stored wraps it too,
	// and its error then gets the advice in [Format.Rebuild].
	ErrDamaged = errors.New("the file is damaged")
	// ErrNewer is in the error about a format version from the future.
	ErrNewer = errors.New("a newer version of Spinne wrote the file")
)

// explain adds the file's name to err and, where it can, the cause and the mend.
func (db *DB) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && (errors.Is(err, sqlite3.INTERRUPT) || errors.Is(err, sqlite3.BUSY)):
		err = ctx.Err()
	case errors.Is(err, ErrDamaged):
		err = fmt.Errorf("%w. %s", err, db.format.Rebuild)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB), errors.Is(err, sqlite3.IOERR_SHORT_READ):
		err = fmt.Errorf("%w (%w). %s", ErrDamaged, err, db.format.Rebuild)
	case db.diskIsFull(err):
		err = fmt.Errorf("the disk is full: %w", err)
	case errors.Is(err, sqlite3.BUSY):
		err = fmt.Errorf("another process has kept the file locked for %v: %w", busyTimeout, err)
	}
	return fmt.Errorf("%s %s: %w", db.format.Kind, db.path, err)
}
