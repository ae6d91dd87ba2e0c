package index_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/indextest"
	"github.com/spinne/spinne/index/internal/fixture"
)

func put(t *testing.T, x index.Indexer, key string, version int64, text string) {
	t.Helper()
	if err := x.Upsert(t.Context(), []*index.Document{{Source: "s", Key: key, Version: version, Text: text, ACL: acl.Public()}}); err != nil {
		t.Error(err)
	}
}

func wantKeys(t *testing.T, x index.Indexer, want ...string) {
	t.Helper()
	var got []string
	for ref, err := range x.List(t.Context(), "s") {
		must(t, err)
		got = append(got, ref.Key)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("keys %q, want %q", got, want)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestJSONLFormatVersion1(t *testing.T) {
	data := read(t, "testdata/format1.jsonl")
	for name, data := range map[string][]byte{
		"as written":         data,
		"saved by an editor": append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n\r\n"))...),
	} {
		t.Run(name, func(t *testing.T) {
			path := tempFile(t)
			must(t, os.WriteFile(path, data, 0o600))
			fixture.Check(t, openJSONL(t, path))
		})
	}
}

func TestJSONLFormatVersion2(t *testing.T) {
	path := tempFile(t)
	must(t, os.WriteFile(path, read(t, "testdata/format2.jsonl"), 0o600))
	fixture.CheckFormat2(t, openJSONL(t, path))
}

func TestJSONLMigrationLeavesTheFileWholeIfStopped(t *testing.T) {
	path, data := tempFile(t), read(t, "testdata/format1.jsonl")
	for n := range fixture.Many {
		data = fmt.Appendf(data, `{"op":"upsert","source":"many","key":"%d","language":"fr","text":"Les chevaux","acl":[[{"action":"grant","principal":"everyone"}]]}`+"\n", n)
	}
	must(t, os.WriteFile(path, data, 0o600))
	fixture.TestMigration(t, false, func(ctx context.Context) (indextest.Index, error) {
		x, err := index.OpenJSONL(ctx, path)
		if err == nil {
			t.Cleanup(func() { must(t, x.Close()) })
		}
		return x, err
	})
}

func TestJSONLReopened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "index.jsonl")
	x := openJSONL(t, path)
	fixture.WriteFormat2(t, x)
	must(t, x.Close())
	if _, err := x.Search(t.Context(), index.Query{}); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file: %v, %v", info, err)
	}
	fixture.CheckFormat2(t, openJSONL(t, path))
}

func TestJSONLTornLastLine(t *testing.T) {
	path := tempFile(t)
	x := openJSONL(t, path)
	put(t, x, "a", 1, "")
	whole := len(read(t, path))
	put(t, x, "b", 1, "")
	data := read(t, path)
	for _, length := range []int{whole + 1, whole + 30, len(data) - 1} {
		path := tempFile(t)
		must(t, os.WriteFile(path, data[:length], 0o600))
		x := openJSONL(t, path)
		wantKeys(t, x, "a")
		put(t, x, "c", 1, "")
		wantKeys(t, openJSONL(t, path), "a", "c")
	}
}

func TestJSONLRefusals(t *testing.T) {
	const header = `{"format":"spinne-index","version":1}` + "\n"
	for content, want := range map[string]string{
		`{"format":"spinne-index","version":1000}` + "\n": "newer version",
		`{"url":"https://example.com/"}` + "\n":           "not a Spinne index",
		"notes without a line end":                        "not a Spinne index",
		header + "{broken\n":                              "damaged in line 2",
		header + "\n" + `{"op":"merge"}` + "\n":           "damaged in line 3",
		header + `{"op":"upsert","key":"k"}` + "\n":       "Delete it and crawl again",
	} {
		path := tempFile(t)
		must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := index.OpenJSONL(t.Context(), path)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: %v, want the file's name and %q", content, err, want)
		}
		if string(read(t, path)) != content {
			t.Errorf("%q was changed", content)
		}
	}
}

func TestJSONLCompactsUnderReadersAndWriters(t *testing.T) {
	path := tempFile(t)
	reader := openJSONL(t, path)
	fixture.Write(t, reader)
	text := strings.Repeat("word ", 20_000)
	var wg sync.WaitGroup
	for i := range 2 {
		x := openJSONL(t, path)
		wg.Go(func() {
			for version := range int64(20) {
				put(t, x, fmt.Sprint(i), version, text)
				if d, err := reader.Get(t.Context(), index.Lookup{Source: "s", Key: fmt.Sprint(i)}); err != nil || d.Version != version {
					t.Errorf("version %d of document %d was not read back: %v", version, i, err)
				}
			}
		})
	}
	wg.Wait()
	if size := len(read(t, path)); size > 15*len(text) {
		t.Errorf("the file has %d bytes for two texts of %d", size, len(text))
	}
	fixture.Check(t, reader)
}

func TestJSONLDeletedWhileOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	path := tempFile(t)
	x := openJSONL(t, path)
	put(t, x, "a", 1, "")
	must(t, os.Remove(path))
	wantKeys(t, x)
	put(t, x, "b", 1, "")
	wantKeys(t, openJSONL(t, path), "b")
}

func TestMemoryForgetsDeletionsAfterAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := index.NewMemory()
		must(t, x.Delete(t.Context(), []index.Ref{{Source: "s", Key: "a", Version: 2}}))
		time.Sleep(6 * 24 * time.Hour)
		put(t, x, "a", 1, "")
		wantKeys(t, x)
		time.Sleep(2 * 24 * time.Hour)
		put(t, x, "a", 1, "")
		wantKeys(t, x, "a")
	})
}
