package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The one account of every server that has a login.
const (
	User     = "crawler"
	Password = "c0rrect-h0rse-battery"
)

// Pages is how many pages each site has.
const Pages = 60

// Text returns the words that only page n of a site has. The start page is page 0.
func Text(n int) string { return fmt.Sprintf("Confidential item%dx", n) }

// folder returns a temporary folder that a server can use after it has dropped
// root's rights, which tb.TempDir does not allow.
func folder(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "spinne-server")
	if err == nil {
		tb.Cleanup(func() { os.RemoveAll(dir) })
		err = os.Chmod(dir, 0o777)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

func write(tb testing.TB, dir, name, text string) string {
	tb.Helper()
	path := filepath.Join(dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o644)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func read(tb testing.TB, dir, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Site writes linked pages into a folder, and returns it.
func Site(tb testing.TB) string {
	tb.Helper()
	dir := folder(tb)
	var links strings.Builder
	for n := 1; n < Pages; n++ {
		write(tb, dir, fmt.Sprintf("page%d.html", n), fmt.Sprintf(`<title>Page %d</title><p>%s <a href="/">Home</a>`, n, Text(n)))
		fmt.Fprintf(&links, `<a href="/page%d.html">%[1]d</a> `, n)
	}
	write(tb, dir, "index.html", "<title>Home</title><p>"+Text(0)+"<p>"+links.String())
	return dir
}
