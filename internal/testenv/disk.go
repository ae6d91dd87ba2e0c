package testenv

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// SmallDisk returns a folder on a file system of its own, with room for 8 MiB and
// 100 files. Where it cannot mount one it skips the test, even with SPINNE_REQUIRE:
// nothing that CI could install gives the right to mount.
func SmallDisk(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=8m,nr_inodes=100", "tmpfs", dir).CombinedOutput(); err != nil {
		tb.Skipf("run as a user who may mount a tmpfs, on Linux: %v: %s", err, output)
	}
	tb.Cleanup(func() {
		// Lazily, for a process that another test forks holds our files for a moment.
		if output, err := exec.Command("umount", "-l", dir).CombinedOutput(); err != nil {
			tb.Errorf("umount: %v: %s", err, output)
		}
	})
	return dir
}

// Fill adds files of the given size to a [SmallDisk] until it is full: large
// ones use up its bytes, and empty ones its inodes. free removes them.
func Fill(tb testing.TB, dir string, size int) (free func()) {
	tb.Helper()
	ballast, err := os.MkdirTemp(dir, "ballast")
	for n := 0; err == nil; n++ {
		err = os.WriteFile(filepath.Join(ballast, strconv.Itoa(n)), make([]byte, size), 0o600)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		tb.Fatal(err)
	}
	return func() {
		if err := os.RemoveAll(ballast); err != nil {
			tb.Fatal(err)
		}
	}
}
