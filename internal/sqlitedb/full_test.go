package sqlitedb

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/spinne/spinne/internal/testenv"
)

func TestFullDiskStopsOnlyWrites(t *testing.T) {
	for name, c := range map[string]struct {
		closed   bool
		suffixes []string
	}{
		"closed":              {true, []string{""}},
		"killed":              {false, []string{"", "-wal", "-shm"}},
		"killed, without shm": {false, []string{"", "-wal"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.SmallDisk(t)
			path, original := filepath.Join(dir, "a.db"), filepath.Join(t.TempDir(), "a.db")
			db := open(t, original, format())
			must(t, insert(t.Context(), db, 100_000))
			if c.closed {
				must(t, db.Close())
			}
			for _, suffix := range c.suffixes {
				data, err := os.ReadFile(original + suffix)
				must(t, err)
				must(t, os.WriteFile(path+suffix, data, 0o600))
			}
			free := testenv.Fill(t, dir, 1<<20)

			db, other := open(t, path, format()), open(t, path, format())
			var readers sync.WaitGroup
			for _, db := range []*DB{db, db, other, other} {
				readers.Go(func() {
					if n := count(t, db); n != 1 {
						t.Errorf("%d rows, want 1", n)
					}
				})
			}
			readers.Wait()
			wantError(t, insert(t.Context(), db, 100_000), "the disk is full", path)

			free()
			must(t, insert(t.Context(), db, 1))
			if n := count(t, other); n != 2 {
				t.Errorf("%d rows once there is room, want 2", n)
			}
		})
	}
}

func TestDiskWithoutInodesIsFull(t *testing.T) {
	dir := testenv.SmallDisk(t)
	path := filepath.Join(dir, "a.db")
	must(t, open(t, path, format()).Close())
	testenv.Fill(t, dir, 0)
	_, err := Open(t.Context(), path, format())
	wantError(t, err, "the disk is full", path)
}
