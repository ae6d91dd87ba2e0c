package sqliteindex

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"github.com/spinne/spinne/internal/fulltext"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// enteredWords are entries that the dictionary is known to have, so that a batch
// need not write them. None is ever removed from it.
type enteredWords struct {
	mu      sync.Mutex
	entries map[string]bool
}

// addMissing adds those of entries to a set that may not be in the dictionary.
func (w *enteredWords) addMissing(set map[string]bool, entries []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, entry := range entries {
		if !w.entries[entry] {
			set[entry] = true
		}
	}
}

// note is called once a set of entries is committed.
func (w *enteredWords) note(set map[string]bool) {
	const most = 100_000 // about 6 MB
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.entries == nil || len(w.entries)+len(set) > most {
		w.entries = map[string]bool{}
	}
	if len(set) <= most {
		maps.Copy(w.entries, set)
	}
}

func enter(tx *sqlitedb.Tx, set map[string]bool) error {
	for _, entry := range slices.Sorted(maps.Keys(set)) {
		if err := tx.Exec("INSERT OR IGNORE INTO dictionary VALUES (?, ?)", fulltext.EntryLength(entry), entry); err != nil {
			return err
		}
	}
	return nil
}

// Words implements [fulltext.Index].
func (s *search) Words(_ context.Context, f fulltext.WordFilter, found func(string)) error {
	piece := func(i int) string { return f.Pieces[min(i, len(f.Pieces)-1)] }
	for length := f.Shortest; length <= f.Longest; length++ {
		err := s.tx.Query(`SELECT entry FROM dictionary WHERE length = ?1 AND entry >= ?2 AND entry < ?2 || char(0x10ffff)
			AND (instr(entry, ?3) OR instr(entry, ?4) OR instr(entry, ?5))`, func(row *sqlite3.Stmt) error {
			found(row.ColumnText(0))
			return nil
		}, length, f.Start, piece(0), piece(1), piece(2))
		if err != nil {
			return err
		}
	}
	return nil
}
