// Package testenv finds the programs and data that tests need beyond Go, and
// starts real servers for them on loopback.
//
// What is missing skips the test, with a line that says what to install. With
// SPINNE_REQUIRE set, as in CI, it fails the test.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends the test because something it needs is not there.
func Missing(tb testing.TB, advice string) {
	tb.Helper()
	if os.Getenv("SPINNE_REQUIRE") != "" {
		tb.Fatal(advice)
	}
	tb.Skip(advice)
}

// skipIfShort spares the race detector the large inputs, which one goroutine reads.
func skipIfShort(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it reads much data; run it without -short")
	}
}

// Data returns the path of a file or folder in the public test data.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	skipIfShort(tb)
	root := os.Getenv("SPINNE_TESTDATA")
	if root == "" {
		Missing(tb, "set SPINNE_TESTDATA to the folder of public test data")
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("SPINNE_TESTDATA: %v", err)
	}
	return path
}

// Program returns the path of a program that the Debian package pkg installs.
func Program(tb testing.TB, name, pkg string) string {
	tb.Helper()
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(tb, "install "+name+" (Debian: "+pkg+")")
	return ""
}

// Installed returns path, which the Debian package pkg installs.
func Installed(tb testing.TB, path, pkg string) string {
	tb.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(tb, "install the Debian package "+pkg)
	}
	return path
}

// PostgreSQLManual returns the folder of the PostgreSQL 15 manual.
func PostgreSQLManual(tb testing.TB) string {
	tb.Helper()
	skipIfShort(tb)
	return Installed(tb, "/usr/share/doc/postgresql-doc-15/html", "postgresql-doc-15")
}

// PythonManual returns the folder of the Python 3.11 manual.
func PythonManual(tb testing.TB) string {
	tb.Helper()
	skipIfShort(tb)
	return Installed(tb, "/usr/share/doc/python3.11/html", "python3.11-doc")
}
