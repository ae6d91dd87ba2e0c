package scope

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/internal/pattern"
)

const site = "https://a.test"

func patterns(t *testing.T, exprs ...string) pattern.Set {
	t.Helper()
	set, err := pattern.CompileSet(exprs)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestCheckNamesTheRuleThatDecided(t *testing.T) {
	docs := Scope{
		Exclude: patterns(t, `.*\.zip`), FollowOnly: patterns(t, `.*/list.*`), Traps: Traps{Bytes: 60, Segments: 8, Repeats: 3},
	}.With(FolderOf(site + "/docs/index.html"))
	folded, included, refusing, panicking := docs, docs, docs, docs
	folded.FoldCase = true
	included.Include = patterns(t, `https://b\.test/.*`)
	refusing.Func = func(string) error { return errors.New("not today") }
	panicking.Func = func(string) error { panic("boom") }
	wider := docs.With(FolderOf(site + "/blog"))

	for _, c := range []struct {
		scope  Scope
		url    string
		reason page.Reason
		detail string
	}{
		{docs, site + "/docs", "", ""},
		{docs, site + "/docs/a/b/a/b", "", ""},
		{docs, site + "/docs2/a", page.OutOfScope, "path"},
		{docs, site + "/DOCS/a", page.OutOfScope, "path"},
		{folded, site + "/DOCS/a", "", ""},
		{wider, site + "/blog/a", "", ""},
		{wider, site + "/docs/a", "", ""},
		{docs, site + "/blog/a", page.OutOfScope, "path"},
		{docs, "https://b.test/docs/", page.OutOfScope, "host"},
		{included, "https://b.test/a", "", ""},
		{included, site + "/docs/", page.OutOfScope, "include pattern"},
		{included, "https://b.test/a.zip", page.Excluded, `.*\.zip`},
		{docs, site + "/docs/list", page.FollowOnly, ".*/list.*"},
		{docs, site + "/docs/list.zip", page.Excluded, `.*\.zip`},
		{docs, site + "/docs/a/b/a/b/a/b", page.Trap, `"a/b" 3 times`},
		{docs, site + "/docs/1/2/3/4/5/6/7/8", page.Trap, "8 segments"},
		{docs, site + "/docs/?" + strings.Repeat("q", 60), page.Trap, "60 bytes"},
		{refusing, site + "/docs/list", page.Excluded, "not today"},
		{panicking, site + "/docs/a", page.ExtractFailed, "boom"},
	} {
		if got := c.scope.Check(c.url); got.Reason != c.reason || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("%s: %+v, want %q with %q", c.url, got, c.reason, c.detail)
		}
	}
}

func TestTwins(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"https://a.test/", "https://www.a.test/x", true},
		{"http://www.a.test:8080/", "https://a.test:8443/", true},
		{"https://a.test/", "https://a.test:8443/", false},
		{"https://a.test/", "https://docs.a.test/", false},
	} {
		if got := Twins(c.from, c.to); got != c.want {
			t.Errorf("%s to %s: %v", c.from, c.to, got)
		}
	}
}

func TestMetadata(t *testing.T) {
	is := func(name, value string) Condition { return Condition{name, value, regexp.MustCompile(value)} }
	m := Metadata{Include: []Condition{is("team", "sales"), is("team", "legal")}, Exclude: []Condition{is("state", "draft")}}
	for _, c := range []struct {
		fields map[string][]string
		want   string
	}{
		{map[string][]string{"team": {"it", "legal"}}, ""},
		{map[string][]string{"state": {"sales"}}, "its sitemap metadata matches no include condition"},
		{map[string][]string{"team": {"sales"}, "state": {"draft"}}, "its sitemap field \"state\" matches the exclude pattern `draft`"},
	} {
		if got := m.Refuses(func(name string) []string { return c.fields[name] }); got != c.want {
			t.Errorf("%v: %q, want %q", c.fields, got, c.want)
		}
	}
}
