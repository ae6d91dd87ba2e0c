package sqlitedb

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// connectEvenIfFull returns an ordinary connection if it can. Even to read, those
// need 32 KiB on the disk for the index of the log, the -shm file. Without that
// room it returns an exclusive one, which keeps the index in memory and everyone
// else out (sqlite.org/wal.html#noshm), and so must serve one transaction only.
func (db *DB) connectEvenIfFull(ctx context.Context, reader bool) (*Tx, error) {
	for start := time.Now(); ; time.Sleep(rand.N(20 * time.Millisecond)) {
		tx, err := db.connect(ctx, reader, false)
		if !errors.Is(err, sqlite3.IOERR_SHMSIZE) {
			return tx, err
		}
		// Two exclusive connections would wait for each other, so they start over.
		tx, err = db.connect(ctx, reader, true)
		if !errors.Is(err, sqlite3.BUSY) || ctx.Err() != nil || time.Since(start) > busyTimeout {
			return tx, err
		}
	}
}

// lockExclusively takes the lock on a new connection, or fails at once.
func lockExclusively(conn *sqlite3.Conn) error {
	if err := conn.BusyTimeout(0); err != nil {
		return err
	}
	return conn.Exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version")
}

// diskIsFull reports whether err comes of a full disk. The driver often drops
// the system's error, which leaves only trying the disk.
func (db *DB) diskIsFull(err error) bool {
	if errors.Is(err, sqlite3.FULL) || isNoSpace(err) {
		return true
	}
	vague := errors.Is(err, sqlite3.IOERR) || errors.Is(err, sqlite3.CANTOPEN)
	return vague && lacksRoom(filepath.Dir(db.abs))
}

// isNoSpace reports whether err says that a disk, or the user's quota on it, is full.
func isNoSpace(err error) bool {
	if runtime.GOOS == "windows" {
		const handleDiskFull, diskFull, quotaExceeded syscall.Errno = 39, 112, 1295
		return errors.Is(err, handleDiskFull) || errors.Is(err, diskFull) || errors.Is(err, quotaExceeded)
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// lacksRoom reports whether the disk is too full for a small new file in dir.
// It tries to write one, which also meets quotas and a lack of inodes.
func lacksRoom(dir string) bool {
	file, err := os.CreateTemp(dir, "*.tmp")
	if err != nil {
		return isNoSpace(err)
	}
	defer os.Remove(file.Name())
	data := make([]byte, 64<<10)
	_, _ = cryptorand.Read(data) // a file system may compress zeros to nothing
	_, err = file.Write(data)
	return isNoSpace(errors.Join(err, file.Close()))
}
