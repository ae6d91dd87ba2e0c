package sqlitedb

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// A Kind says what a file is for. It is stored as SQLite's application id.
type Kind int32

// The kinds.
const (
	Index Kind = 0x53706e49 // "SpnI"
	State Kind = 0x53706e53 // "SpnS"
)

func (k Kind) String() string {
	switch k {
	case Index:
		return "search index"
	case State:
		return "crawl state"
	}
	return "database of another program"
}

// A Migration takes a file from one format version to the next. One that was
// released never changes.
type Migration struct {
	// SQL is a script.
	SQL string
	// Step, if set, does what SQL cannot. It is called after the script until it
	// reports that it is done, and each call is committed by itself, so it should do
	// a bounded part of the work and store how far it came. If the process is killed,
	// the next one to open the file goes on. Older releases refuse it meanwhile.
	Step func(*Tx) (done bool, err error)
}

// A Format describes one kind of file.
type Format struct {
	Kind Kind
	// Migrations[n] takes a file from format version n to n+1, so the first creates
	// the tables and their number is the current version.
	Migrations []Migration
	// Rebuild is a sentence that tells an operator what to do about damage.
	Rebuild string
	// ShortReads lets a read use the writing connection while that is idle. Its
	// cache is warm, whereas every write empties those of the others.
	ShortReads bool
	// Connect, if set, is called for each new connection, to add extensions.
	Connect func(*sqlite3.Conn) error
}

// prepare checks the file, and brings it to the current format and WAL mode.
func (db *DB) prepare(tx *Tx) error {
	var current bool
	err := tx.run("BEGIN", func(tx *Tx) error {
		version, err := db.version(tx)
		if err != nil {
			return err
		}
		unfinished, err := hasStepsLeft(tx)
		if err != nil {
			return err
		}
		current = version == len(db.format.Migrations) && !unfinished
		return db.checkLength(tx)
	})
	for err == nil && !current {
		err = tx.run("BEGIN EXCLUSIVE", func(tx *Tx) (err error) {
			current, err = db.migrate(tx)
			return err
		})
	}
	if err != nil {
		return err
	}
	return enableWAL(tx)
}

// version returns the format version, 0 for an empty file, or why the file
// cannot be used.
func (db *DB) version(tx *Tx) (int, error) {
	var kind Kind
	var version, tables int
	err := tx.Query(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, func(row *sqlite3.Stmt) error {
		kind, version, tables = Kind(row.ColumnInt64(0)), row.ColumnInt(1), row.ColumnInt(2)
		return nil
	})
	switch current := len(db.format.Migrations); {
	case err != nil:
		return 0, err
	case kind == 0 && version == 0 && tables == 0:
		return 0, nil
	case kind != db.format.Kind:
		return 0, fmt.Errorf("the file holds a %s, not a %s; use another file name", kind, db.format.Kind)
	case version > current:
		return 0, fmt.Errorf("%w: it has format version %d and this program reads up to %d; upgrade the program", ErrNewer, version, current)
	case version < 1:
		return 0, fmt.Errorf("%w: format version %d", ErrDamaged, version)
	}
	return version, nil
}

// checkLength finds a file that was cut off inside its last page, which SQLite
// would fill up with zeros. While there is a log, that may hold the whole page.
func (db *DB) checkLength(tx *Tx) error {
	if log, err := os.Stat(db.abs + "-wal"); err == nil && log.Size() > 0 {
		return nil
	}
	pageSize, err := tx.Int("PRAGMA page_size")
	if err != nil {
		return err
	}
	file, err := os.Stat(db.abs)
	if err == nil && file.Size()%pageSize != 0 {
		return fmt.Errorf("%w: it ends in the middle of a page", ErrDamaged)
	}
	return err
}

// hasStepsLeft reports whether the migration to the file's version is unfinished.
// An empty table marks that.
func hasStepsLeft(tx *Tx) (bool, error) {
	n, err := tx.Int("SELECT count(*) FROM sqlite_schema WHERE name = 'spinne_migrating'")
	return n > 0, err
}

// migrate goes on until the file is current, or a step is to be committed.
func (db *DB) migrate(tx *Tx) (current bool, err error) {
	version, err := db.version(tx) // another process may have been quicker
	if err == nil && version == 0 {
		err = db.removeLeftovers(tx)
	}
	if err != nil {
		return false, err
	}
	for ; ; version++ {
		if done, err := db.step(tx, version); !done || err != nil {
			return false, err
		}
		if version == len(db.format.Migrations) {
			return true, nil
		}
		next := db.format.Migrations[version]
		script := fmt.Sprintf("%s\n; PRAGMA application_id = %d; PRAGMA user_version = %d", next.SQL, db.format.Kind, version+1)
		if next.Step != nil {
			script += "; CREATE TABLE spinne_migrating (unused)"
		}
		if err := tx.conn.Exec(script); err != nil {
			return false, err
		}
	}
}

// step takes one step of the migration to version, if any are left.
func (db *DB) step(tx *Tx, version int) (done bool, err error) {
	if unfinished, err := hasStepsLeft(tx); !unfinished || err != nil {
		return true, err
	}
	if done, err := db.format.Migrations[version-1].Step(tx); !done || err != nil {
		return false, err
	}
	return true, tx.conn.Exec("DROP TABLE spinne_migrating")
}

// removeLeftovers removes the log of a deleted file of the same name, which a
// process may even still have open. A new file is not yet in WAL mode and this
// transaction is exclusive, so the log cannot be the new file's own.
func (db *DB) removeLeftovers(tx *Tx) error {
	if wal, err := inWAL(tx, "PRAGMA journal_mode"); wal || err != nil {
		return err
	}
	for _, suffix := range []string{"-wal", "-shm"} {
		if err := os.Remove(db.abs + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// enableWAL does its own waiting: SQLite does not when two connections switch
// at once.
func enableWAL(tx *Tx) error {
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		wal, err := inWAL(tx, "PRAGMA journal_mode = WAL")
		if err == nil && !wal {
			return errors.New("this system does not support SQLite's WAL mode")
		}
		if !errors.Is(err, sqlite3.BUSY) || time.Since(start) > busyTimeout {
			return err
		}
	}
}

func inWAL(tx *Tx, pragma string) (wal bool, err error) {
	err = tx.Query(pragma, func(row *sqlite3.Stmt) error {
		wal = row.ColumnText(0) == "wal"
		return nil
	})
	return wal, err
}
