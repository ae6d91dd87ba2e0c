package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/spinne/spinne/internal/testenv"
)

// binary is the tool as operators get it, and cache its cache folder.
var binary, cache string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "spinne-tool")
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	binary, cache = filepath.Join(dir, "spinne.exe"), filepath.Join(dir, "cache")
	status := 1
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, ".").CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, output)
	} else {
		status = testenv.WithSharedServers(m).Run()
	}
	os.RemoveAll(dir)
	os.Exit(status)
}

// An operator calls the tool in a folder of their own.
type operator struct {
	t   *testing.T
	dir string
	env []string
	// program is what they call.
	program string
}

func newOperator(t *testing.T) *operator {
	t.Parallel()
	return &operator{t: t, dir: t.TempDir(), program: binary}
}

func (o *operator) write(name, text string) {
	o.t.Helper()
	path := filepath.Join(o.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		o.t.Fatal(err)
	}
}

// configure writes c.yaml with one source, "site", that has no delay. keys are further lines of it.
func (o *operator) configure(start string, keys ...string) {
	o.t.Helper()
	keys = append([]string{"start: " + start, "pace: {delay: 0s, per_host: 4}", "fetch: {retries: 0}"}, keys...)
	o.write("c.yaml", "sources:\n  - name: site\n    "+strings.Join(keys, "\n    ")+"\n")
}

// files returns the contents of all files below a folder, by name.
func (o *operator) files(dir string) map[string]string {
	o.t.Helper()
	files, root := map[string]string{}, os.DirFS(o.dir)
	err := fs.WalkDir(root, dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		o.t.Fatal(err)
	}
	return files
}

// A call is one process of the tool.
type call struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr strings.Builder
}

func (o *operator) start(args ...string) *call {
	o.t.Helper()
	c := &call{t: o.t, cmd: exec.CommandContext(o.t.Context(), o.program, args...)}
	c.cmd.Dir, c.cmd.Stdout, c.cmd.Stderr = o.dir, &c.stdout, &c.stderr
	c.cmd.Env = append(append(os.Environ(), "XDG_CACHE_HOME="+cache), o.env...)
	if err := c.cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	return c
}

// ends waits for the process, and checks its exit status: -1 if a signal killed it.
func (c *call) ends(status int) *call {
	c.t.Helper()
	if err := c.cmd.Wait(); c.cmd.ProcessState.ExitCode() != status {
		c.t.Fatalf("%q: %v, want exit status %d\n%.2000s%s", c.cmd.Args[1:], err, status, &c.stdout, &c.stderr)
	}
	return c
}

func (o *operator) call(status int, args ...string) *call {
	o.t.Helper()
	return o.start(args...).ends(status)
}

func (c *call) output() string { return c.stdout.String() + c.stderr.String() }

func (c *call) says(parts ...string) *call {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(c.output(), part) {
			c.t.Errorf("%q does not say %q:\n%.3000s", c.cmd.Args[1:], part, c.output())
		}
	}
	return c
}

var null = regexp.MustCompile(`\w":null`)

func lines[T any](c *call) (values []T) {
	c.t.Helper()
	for line := range strings.Lines(c.stdout.String()) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil || null.MatchString(line) {
			c.t.Fatalf("%q printed %.500s (%v)", c.cmd.Args[1:], line, err)
		}
		values = append(values, value)
	}
	return values
}

func one[T any](c *call) T {
	c.t.Helper()
	values := lines[T](c)
	if len(values) != 1 {
		c.t.Fatalf("%q printed %d lines, want one:\n%s", c.cmd.Args[1:], len(values), c.output())
	}
	return values[0]
}

// A site is a server whose pages a test can change. "SITE" in them is its URL.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	pages    map[string]string
	requests int
	// gate, if set, sees each request first, and says whether to serve it.
	gate func(http.ResponseWriter, *http.Request) bool
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := &site{pages: pages}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		page, found := s.pages[r.URL.Path]
		gate := s.gate
		s.requests++
		s.mu.Unlock()
		switch {
		case gate != nil && !gate(w, r):
		case !found:
			http.NotFound(w, r)
		default:
			_, _ = io.WriteString(w, strings.ReplaceAll(page, "SITE", "http://"+r.Host))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *site) setGate(gate func(http.ResponseWriter, *http.Request) bool) {
	s.edit(func() { s.gate = gate })
}

func (s *site) requested() (n int) {
	s.edit(func() { n = s.requests })
	return n
}

func page(title, body string) string { return "<!DOCTYPE html><title>" + title + "</title>" + body }

// hub returns a start page with links to the pages /1 to /n, and those.
func hub(n int) map[string]string {
	pages := map[string]string{"/": page("Home", "")}
	for i := 1; i <= n; i++ {
		pages["/"] += fmt.Sprintf(`<a href="/%d">next</a> `, i)
		pages[fmt.Sprintf("/%d", i)] = page(fmt.Sprint("Page ", i), "<p>gannet")
	}
	return pages
}
