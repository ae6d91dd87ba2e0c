package folder

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestNormal(t *testing.T) {
	for raw, want := range map[string]string{
		"file:///a/b c/": "file:///a/b%20c/", "file://localhost/a//./b": "file:///a/b", "file:///a/%2e%2e/../b": "file:///b", "FILE:///": "file:///",
		"file://server/share": "", "file:a": "", "https://example.com/": "",
	} {
		if got, _ := Normal(raw); got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestPrivate(t *testing.T) {
	for _, c := range []struct {
		folder, file fs.FileMode
		want         bool
	}{{0o755, 0o644, false}, {0o711, 0o444, false}, {0o755, 0o640, true}, {0o755, 0o604, true}, {0o744, 0o644, true}, {0o750, 0o644, true}} {
		all := Folders{{URL: "file:///", FS: fstest.MapFS{"d": {Mode: fs.ModeDir | c.folder}, "d/f": {Mode: c.file}}}}
		if e, err := all.Open("file:///d/f", ""); err != nil || e.Private != c.want {
			t.Errorf("%o and %o: got %v, %v", c.folder, c.file, e.Private, err)
		}
	}
}

func TestAnEmptyFolderOnAnotherDeviceIsNotMounted(t *testing.T) {
	all := Folders{{URL: "file:///", Dir: t.TempDir()}}
	e, err := all.Open("file:///", "")
	if _, again := all.Open("file:///", e.Version); err != nil || again != nil {
		t.Fatal(err, again)
	}
	if _, err := all.Open("file:///", "another-"+e.Version); err == nil {
		t.Error("it passes for emptied")
	}
	if _, err := all.Open("file:///a.txt", ""); err == nil || errors.Is(err, ErrGone) {
		t.Errorf("a file of an empty share: %v", err)
	}
}
