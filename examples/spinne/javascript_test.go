package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spinne/spinne/crawler/thumbnail"
	"github.com/spinne/spinne/examples/spinne/internal/config"
	"github.com/spinne/spinne/internal/testenv"
)

func TestJavaScript(t *testing.T) {
	testenv.Chromium(t)
	o := newOperator(t)
	s := newSite(t, map[string]string{
		"/": page("App", `<body><script src="http://tracker.invalid/t.js"></script><script>
			fetch("/data").then(r => r.text()).then(text => document.body.innerHTML = "<p>" + text + location.hash.slice(2) + " <a href=#/nest></a>")</script>`),
		"/data": "gannet",
	})
	o.configure(s.URL, "thumbnails: {}", "javascript:", "  hash_routes: true", "  wait: {selector: p}",
		"  scripts: [{source: 'const bird = \"puffin\"; document.body.append(`${bird}`)'}]")
	o.call(0, "crawl", "--config", "c.yaml", "--verbose").says("request of a page blocked")
	if n := len(o.files(defaultData + "/thumbnails")); n != 2 {
		t.Errorf("%d thumbnails, want 2", n)
	}
	o.call(0, "search", "gannetnest puffin").says(s.URL + "/#/nest")
	o.call(0, "explain", s.URL+"/", "--config", "c.yaml").says("it was rendered", "blocked: tracker.invalid")
	o.call(0, "explain", s.URL+"/#/nest", "--config", "c.yaml").says("/#/nest", "it was rendered")
	o.call(0, "explain", s.URL+"/#/none", "--json").says("never-seen")

	o.configure(s.URL, "javascript: {chromium: {path: ./missing}}")
	o.call(1, "crawl", "--config", "c.yaml").says("install Chromium")
	o.call(0, "search", "gannetnest").says("/#/nest")
}

func TestScriptLogin(t *testing.T) {
	testenv.Chromium(t)
	o := newOperator(t)
	s := newSite(t, map[string]string{"/": page("Home", "gannet"), "/signin": page("Sign in", "<input id=pw type=password>")})
	s.setGate(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/signin" && r.Header.Get("Cookie") != "key=s3cret" {
			http.Redirect(w, r, "/signin", http.StatusFound)
			return false
		}
		return true
	})
	o.env = []string{"PW=s3cret"}
	o.configure(s.URL, "acl: {default: [staff]}", "auth:", "  script:", "    login_url: "+s.URL+"/signin", `    secrets: {pw: "${PW}"}`,
		"    steps: ['const key = secrets.pw; document.cookie = `key=${key}`; pw.remove()']")
	o.call(0, "crawl", "--config", "c.yaml")
	o.call(0, "search", "gannet", "--as", "staff").says("Home")
}

func TestJavaScriptMistakes(t *testing.T) {
	o := newOperator(t)
	s := newSite(t, nil)
	o.configure(s.URL, "auth: {basic: {user: u, password: p}}", "acl: {rules: [{action: grant, principal: staff}]}", "javascript:",
		"  include: ['(']", "  hosts: ['https://cdn.example.com']", "  wait: {load: true, selector: p}",
		"  scripts: [{pages: '[', source: x}]", "  chromium: {remote: nowhere}")
	o.call(2, "crawl", "--config", "c.yaml").says(
		"line 9: sources[0].javascript.include", "line 10: sources[0].javascript.hosts",
		"javascript.wait: it has more than one of load, selector and expression", "javascript.scripts[0].pages",
		"javascript.chromium.remote: it must be written like", "so javascript.credentials.urls must say")
	o.configure(s.URL, "acl: {default: [a]}", "thumbnails: {pages: true}", "auth: {script: {login_url: nowhere, secrets: {a: b}, steps: x}}")
	o.call(2, "crawl", "--config", "c.yaml").says("thumbnails.pages: only rendered pages", "auth[0].script.login_url")
	if n := s.requested(); n != 0 {
		t.Errorf("%d requests", n)
	}
}

func TestThumbnailsAndRequestLog(t *testing.T) {
	if testenv.Chromium(t); testing.Short() {
		t.Skip("it compiles the PDF engine")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	o := newOperator(t)
	report, err := os.ReadFile("../../extract/pdf/testdata/report.pdf")
	must(err)
	s := newSite(t, map[string]string{"/": page("Home", `<a href=report.pdf>report</a><script src="/gone.js?token=t0k3n"></script>`)})
	s.setGate(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/report.pdf" {
			_, _ = w.Write(report)
		}
		return r.URL.Path != "/report.pdf"
	})
	o.configure(s.URL, "javascript: {}", "thumbnails: {cache_mib: 1}", fmt.Sprintf("extract: {pdf_cache: '%s'}", filepath.Join(cache, "spinne", "pdf")))
	file, err := config.Load(filepath.Join(o.dir, "c.yaml"), os.LookupEnv)
	must(err)
	plans, err := file.Build([]*config.Source{file.Source("site")})
	must(err)
	defer plans[0].Close()
	var log strings.Builder
	plans[0].Attach(o.dir, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	c, err := plans[0].Crawler()
	must(err)
	_, err = c.Run(t.Context())
	must(err)

	pictures, err := thumbnail.Open(filepath.Join(o.dir, "thumbnails"), 0)
	must(err)
	for _, path := range []string{"/", "/report.pdf"} {
		if !pictures.Has("site", s.URL+path) {
			t.Errorf("%s has no thumbnail", path)
		}
	}
	if want := "url=" + s.URL + "/gone.js status=404"; !strings.Contains(log.String(), want) {
		t.Errorf("the log lacks %q:\n%s", want, &log)
	}
}
