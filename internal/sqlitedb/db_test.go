package sqlitedb

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func format(scripts ...string) Format {
	f := Format{Kind: State, Migrations: []Migration{{SQL: "CREATE TABLE t (v)"}}, Rebuild: "Delete it."}
	for _, script := range scripts {
		f.Migrations = append(f.Migrations, Migration{SQL: script})
	}
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string, f Format) *DB {
	t.Helper()
	db, err := Open(t.Context(), path, f)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func insert(ctx context.Context, db *DB, size int) error {
	return db.Write(ctx, func(tx *Tx) error { return tx.Exec("INSERT INTO t (v) VALUES (?)", make([]byte, size)) })
}

func count(t *testing.T, db *DB) (n int64) {
	t.Helper()
	must(t, db.Read(t.Context(), func(tx *Tx) (err error) {
		n, err = tx.Int("SELECT count(*) FROM t")
		return err
	}))
	return n
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v, want one with %q", err, part)
		}
	}
}

func TestAnyNameAndOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix names and permissions")
	}
	for _, name := range []string{"a b+c.db", "what?mode=ro#1.db", "100%25 ü&x.db", ":memory:", "file:x"} {
		path := filepath.Join(t.TempDir(), "new", "folder", name)
		must(t, insert(t.Context(), open(t, path, format()), 1))
		for _, file := range []string{path, path + "-wal"} {
			info, err := os.Stat(file)
			must(t, err)
			if info.Size() == 0 || info.Mode().Perm() != 0o600 {
				t.Errorf("%s has %d bytes and mode %v", file, info.Size(), info.Mode())
			}
		}
	}
}

func TestCreatedByManyAtOnce(t *testing.T) {
	for range 5 {
		path := filepath.Join(t.TempDir(), "db")
		var wg sync.WaitGroup
		for range 6 {
			wg.Go(func() {
				db, err := Open(t.Context(), path, format())
				if err == nil {
					err = errors.Join(insert(t.Context(), db, 1), db.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if n := count(t, open(t, path, format())); n != 6 {
			t.Fatalf("%d rows, want 6", n)
		}
	}
}

func TestOpenAndReadDuringAWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	must(t, open(t, path, format()).Write(t.Context(), func(tx *Tx) error {
		must(t, tx.Exec("INSERT INTO t VALUES (1)"))
		if n := count(t, open(t, path, format())); n != 0 {
			t.Errorf("saw %d uncommitted rows", n)
		}
		return nil
	}))
}

func TestAMigrationInGoGoesOnWhereItStopped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	must(t, open(t, path, format()).Close())
	calls := 0
	f := format("INSERT INTO t VALUES (0)", "INSERT INTO t SELECT v FROM t")
	f.Migrations[1].Step = func(tx *Tx) (bool, error) {
		calls++
		rows, err := tx.Int("INSERT INTO t SELECT count(*) FROM t RETURNING v + 1")
		if calls == 3 {
			err = errors.New("killed")
		}
		return rows == 5, err
	}
	_, err := Open(t.Context(), path, f)
	wantError(t, err, path, "killed")
	_, err = Open(t.Context(), path, format())
	wantError(t, err, "newer", "version 2")
	for range 2 {
		if n := count(t, open(t, path, f)); n != 10 || calls != 5 {
			t.Errorf("%d rows after %d steps, want 10 after 4 and the one that failed", n, calls)
		}
	}
}

func TestMigrationsAndRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	must(t, insert(t.Context(), open(t, path, format()), 1))
	if n := count(t, open(t, path, format("INSERT INTO t VALUES (2)"))); n != 2 {
		t.Errorf("%d rows after the migration, want 2", n)
	}
	_, err := Open(t.Context(), path, format())
	wantError(t, err, path, "newer", "version 2", "up to 1")
	_, err = Open(t.Context(), path, Format{Kind: Index, Migrations: []Migration{{}}})
	wantError(t, err, path, "holds a crawl state, not a search index")
	_, err = Open(t.Context(), t.TempDir(), format())
	wantError(t, err, "folder")

	foreign := filepath.Join(t.TempDir(), "other.db")
	conn, err := sqlite3.Open(foreign)
	must(t, err)
	must(t, errors.Join(conn.Exec("CREATE TABLE theirs (x)"), conn.Close()))
	_, err = Open(t.Context(), foreign, format())
	wantError(t, err, foreign, "another program")
}

func TestDamageIsReportedAndLeftAlone(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"text":          func([]byte) []byte { return bytes.Repeat([]byte("no database\n"), 500) },
		"one byte":      func(b []byte) []byte { return b[:1] },
		"half":          func(b []byte) []byte { return b[:len(b)/8192*4096] },
		"last bytes":    func(b []byte) []byte { return b[:len(b)-10] },
		"a later table": func(b []byte) []byte { clear(b[4096:8192]); return b },
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "db")
			db := open(t, path, format())
			must(t, errors.Join(insert(t.Context(), db, 100_000), db.Close()))
			data, err := os.ReadFile(path)
			must(t, err)
			data = damage(data)
			must(t, os.WriteFile(path, data, 0o600))

			if db, err = Open(t.Context(), path, format()); err == nil {
				err = insert(t.Context(), db, 1)
				must(t, db.Close())
			}
			wantError(t, err, path, "damaged", "Delete it.")
			if after, _ := os.ReadFile(path); !bytes.Equal(after, data) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestDeletingTheFileStartsAfresh(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	path := filepath.Join(t.TempDir(), "db")
	old := open(t, path, format())
	must(t, insert(t.Context(), old, 50_000))
	must(t, os.Remove(path))

	db := open(t, path, format())
	must(t, insert(t.Context(), db, 1))
	wantError(t, insert(t.Context(), old, 1), "deleted or replaced")
	must(t, old.Close())
	if n := count(t, open(t, path, format())); n != 1 {
		t.Errorf("%d rows, want only the new one", n)
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"), format())
	write := func(ctx context.Context, then func(*Tx) error) error {
		return db.Write(ctx, func(tx *Tx) error {
			must(t, tx.Exec("INSERT INTO t VALUES (1)"))
			return then(tx)
		})
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := write(ctx, func(*Tx) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	func() {
		defer func() { _ = recover() }()
		t.Error(write(t.Context(), func(*Tx) error { panic("boom") }))
	}()
	wantError(t, write(t.Context(), func(tx *Tx) error {
		must(t, tx.Exec("PRAGMA max_page_count = 10"))
		return tx.Exec("INSERT INTO t VALUES (zeroblob(1000000))")
	}), "the disk is full")

	must(t, insert(t.Context(), db, 1))
	if n := count(t, db); n != 1 {
		t.Errorf("%d rows, want 1", n)
	}
	must(t, db.Close())
	if err := insert(t.Context(), db, 1); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
