package main

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spinne/spinne/examples/spinne/internal/relevance"
	"github.com/spinne/spinne/internal/testenv"
)

var onServers = flag.Bool("servers", false, "also score PostgreSQL and OpenSearch, which takes minutes")

// floors are a little under the MRR@10 that docs/search.md states.
var floors = map[string]float64{
	"py-ident": 0.96, "py-topic": 0.60, "py-typo": 0.93, "py-section": 0.91,
	"pg-term": 0.79, "pg-typo": 0.77, "pg-section": 0.80,
	"xquad-en": 0.94, "xquad-de": 0.93, "xquad-es": 0.93, "xquad-ru": 0.90, "xquad-tr": 0.91, "xquad-zh": 0.93,
}

// paragraphSites returns, for each language of XQuAD, a page for each paragraph
// and a start page that links to them.
func paragraphSites(t *testing.T) map[string]map[string]string {
	file, err := os.Open(testenv.Data(t, "relevance/xquad.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	sites := map[string]map[string]string{}
	for lines := json.NewDecoder(unpacked); lines.More(); {
		var p struct{ Site, Path, Lang, Title, Text string }
		if err := lines.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if sites[p.Site] == nil {
			sites[p.Site] = map[string]string{"/": page("Start", `<meta name=robots content=noindex>`)}
		}
		sites[p.Site]["/"] += fmt.Sprintf(`<a href="%s">next</a> `, p.Path)
		sites[p.Site]["/"+p.Path] = fmt.Sprintf("<!DOCTYPE html><html lang=%s><title>%s</title><p>%s", p.Lang, html.EscapeString(p.Title), html.EscapeString(p.Text))
	}
	return sites
}

func TestRelevance(t *testing.T) {
	if testing.Short() {
		t.Skip("it crawls two manuals")
	}
	t.Parallel()
	starts := map[string]string{
		"py": testenv.StartNginx(t, testenv.PythonManual(t), "").URL + "/index.html",
		"pg": testenv.StartNginx(t, testenv.PostgreSQLManual(t), "").URL + "/index.html",
	}
	for name, pages := range paragraphSites(t) {
		starts[name] = newSite(t, pages).URL + "/"
	}
	for site, start := range starts {
		t.Run(site, func(t *testing.T) {
			o := newOperator(t)
			embedded := scoreSite(o, site, start, "SQLite", "{}")
			for _, s := range embedded {
				if floor, known := floors[s.Set]; !known || s.MRR < floor {
					t.Errorf("%s scores %.3f, want %.2f or more", s.Set, s.MRR, floor)
				}
			}
			if !*onServers {
				return
			}
			for name, keys := range map[string]string{
				"PostgreSQL": fmt.Sprintf("{postgres: %q}", testenv.SharedPostgres(t).Database(t)),
				"OpenSearch": fmt.Sprintf("{opensearch: {url: %q, index: relevance-%s}}", testenv.SharedOpenSearch(t).URL, site),
			} {
				for i, s := range scoreSite(o, site, start, name, keys) {
					if s.MRR < embedded[i].MRR-0.03 {
						t.Errorf("%s scores %.3f in %s and %.3f in SQLite", s.Set, s.MRR, name, embedded[i].MRR)
					}
				}
			}
		})
	}
}

// scoreSite crawls a site into an index of its own, without the pages that hold the answers.
func scoreSite(o *operator, site, start, backEnd, indexKeys string) []relevance.Score {
	o.configure(start, `exclude: '.*/(genindex[^/]*|py-modindex|search|bookindex)\.html'`)
	o.write("c.yaml", fmt.Sprintf("%sdata: %s\nindex: %s\n", o.files("c.yaml")["c.yaml"], strings.ToLower(backEnd), indexKeys))
	o.call(0, "crawl", "--config", "c.yaml")
	scores := lines[relevance.Score](o.call(0, "evaluate", testenv.Data(o.t, "relevance/queries.jsonl"), "--site", site, "--config", "c.yaml", "--json"))
	for _, s := range scores {
		o.t.Logf("%s: %s %.3f of %d queries, 95%% within %.0f ms", backEnd, s.Set, s.MRR, s.Queries, s.Milliseconds)
	}
	if len(scores) == 0 || slices.ContainsFunc(scores, func(s relevance.Score) bool { return s.Missing > s.Queries/50 }) {
		o.t.Fatalf("the index lacks pages that the queries name: %+v", scores)
	}
	return scores
}
