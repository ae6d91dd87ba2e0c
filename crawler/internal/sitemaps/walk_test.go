package sitemaps

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/visit"
)

const extension = ` xmlns:m="tag:mindbreeze.com,2008:/indexing/interface"`

func urlset(entry string) string { return "<urlset" + extension + "><url>" + entry + "</url></urlset>" }

func indexOf(entries ...string) string {
	return "<sitemapindex" + extension + "><sitemap>" + strings.Join(entries, "</sitemap><sitemap>") + "</sitemap></sitemapindex>"
}

func loc(address string) string { return "<loc>" + address + "</loc>" }

// folderOf writes files to a new folder. Their names may lead to its parent.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "maps")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// walk reads the sitemap "root" of a folder, and returns the entries by URL and the results by name.
func walk(t *testing.T, folder string) (map[string]page.Listing, map[string]Result) {
	t.Helper()
	entries, results := map[string]page.Listing{}, map[string]Result{}
	w := Walker{
		Visitor: &visit.Visitor{}, Folder: folder, MaxDepth: 2,
		Entry: func(url string, l page.Listing) error {
			entries[url] = l
			return nil
		},
		Done: func(r Result) error {
			name := filepath.Base(r.URL)
			if _, again := results[name]; again {
				t.Errorf("%s was read twice", name)
			}
			results[name] = r
			return nil
		},
	}
	root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/") + "/root"}
	if err := w.Walk(t.Context(), Root{URL: root.String()}); err != nil {
		t.Fatal(err)
	}
	return entries, results
}

func TestEachSitemapIsReadOnceAndFailsAlone(t *testing.T) {
	entries, results := walk(t, folderOf(t, map[string]string{
		"root":       indexOf(loc("root"), loc("cut"), loc("html"), loc("absent"), loc("../outside"), loc("blank"), loc("1"), loc("good"), loc("good")),
		"good":       urlset(loc("https://a.test/good")),
		"cut":        strings.TrimSuffix(urlset(loc("https://a.test/cut")), "</urlset>"),
		"html":       "<html>Sign in</html>",
		"../outside": urlset(loc("https://a.test/outside")),
		"blank":      indexOf(loc("")),
		"1":          indexOf(loc("2")),
		"2":          indexOf(loc("3")),
		"3":          urlset(loc("https://a.test/deep")),
	}))
	for name, failure := range map[string]string{
		"root": "", "good": "", "2": "",
		"cut": "cut off", "html": "HTML page", "absent": "absent", "outside": "outside the folder", "blank": "no address", "3": "more than 2 deep",
	} {
		r, reported := results[name]
		if !reported || (r.Failure.Reason == "") != (failure == "") || !strings.Contains(r.Failure.Detail, failure) {
			t.Errorf("%s: %+v, want the failure %q", name, r, failure)
		}
	}
	if !results["html"].Missing || results["cut"].Missing {
		t.Errorf("an HTML page is a missing sitemap, and a cut one is not: %+v, %+v", results["html"], results["cut"])
	}
	if len(entries) != 2 || entries["https://a.test/good"].Root != results["root"].URL {
		t.Errorf("want the entries of good and cut: %+v", entries)
	}
}

func TestACLOfAnIndexEntryBindsAllBelowIt(t *testing.T) {
	entries, _ := walk(t, folderOf(t, map[string]string{
		"root":    indexOf(loc("staff")+"<m:acl><m:grant>staff</m:grant></m:acl>", loc("damaged")+"<m:acl/>"),
		"staff":   urlset(loc("https://a.test/pay") + "<m:acl><m:grant>hr</m:grant></m:acl>"),
		"damaged": urlset(loc("https://a.test/plan")),
	}))
	pay := entries["https://a.test/pay"].ACL
	if !pay.Admits(acl.NewReader("staff", "hr")) || pay.Admits(acl.NewReader("staff")) || pay.Admits(acl.NewReader("hr")) {
		t.Errorf("want staff and hr together: %v", pay)
	}
	if plan := entries["https://a.test/plan"]; plan.ACLError == "" {
		t.Errorf("below an unreadable ACL: %+v", plan)
	}
}

func TestLinksMustStayInTheFolder(t *testing.T) {
	for target, want := range map[string]int{"inside": 1, "../outside": 0} {
		folder := folderOf(t, map[string]string{target: urlset(loc("https://a.test/"))})
		if err := os.Symlink(filepath.Join(folder, target), filepath.Join(folder, "root")); err != nil {
			t.Skip("needs symbolic links:", err)
		}
		if entries, results := walk(t, folder); len(entries) != want {
			t.Errorf("a link to %s: %d entries, %+v", target, len(entries), results)
		}
	}
}
