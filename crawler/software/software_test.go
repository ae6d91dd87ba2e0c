package software_test

import (
	"slices"
	"testing"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/software"
	"github.com/spinne/spinne/internal/pattern"
)

func matches(t *testing.T, expr, url string) bool {
	set, err := pattern.CompileSet([]string{expr})
	if err != nil {
		t.Fatal(err)
	}
	return set.MatchURL(url)
}

// The tool's tests crawl the real programs. These are addresses that their defaults do not show.
func TestActions(t *testing.T) {
	for name, urls := range map[string]map[string]bool{
		"mediawiki": {"/wiki/Spezial:Suche": true, "/wiki/Leave?action=history": true, "/wiki/Special_offers": false, "/Leave?action=edit&section=1": true, "/?title=A&oldid=3": true, "/shop/index.php?action=show": false},
		"dokuwiki":  {"/it/vpn?rev=1700000000": true, "/_detail/it/plan.png": true, "/lib/exe/fetch.php?media=it:guide.pdf": false},
		"wordpress": {"/leave/?replytocom=7": true, "/leave/feed/": true, "/feed-the-cat/": false, "/?p=7": false},
		"cgit":      {"/a.git/tree/x?id=12ab": true, "/a.git/plain/x": true, "/a.git/tree/log/x": false, "/?ofs=50": false},
		"sphinx":    {"/_sources/index.rst.txt": true, "/_downloads/notes.txt": false},
	} {
		known := software.Known()
		entry := known[slices.IndexFunc(known, func(s crawler.Software) bool { return s.Name == name })]
		for path, want := range urls {
			url := "https://example.com" + path
			got := slices.ContainsFunc(entry.Actions, func(a crawler.Action) bool {
				return matches(t, a.Pattern, url) && (a.Except == "" || !matches(t, a.Except, url))
			})
			if got != want {
				t.Errorf("%s: %s is refused: %t, want %t", name, path, got, want)
			}
		}
	}
}
