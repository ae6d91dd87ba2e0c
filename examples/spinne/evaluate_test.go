package main

import (
	"math"
	"strings"
	"testing"

	"github.com/spinne/spinne/examples/spinne/internal/relevance"
)

func TestEvaluate(t *testing.T) {
	o := newOperator(t)
	s := newSite(t, map[string]string{
		"/docs/":                 page("Home", `<a href=birds/index.html>one</a> <a href="grüße.html">two</a> welcome`),
		"/docs/birds/index.html": page("Gannet", "<p>gannet seabird"),
		"/docs/grüße.html":       page("Other", "<p>A gannet is mentioned among many other words. Puffin."),
	})
	o.configure(s.URL + "/docs/")
	o.write("q.jsonl", strings.ReplaceAll(`
{"set": "a", "site": "site", "q": "gannet", "gains": {"birds/index.html": 1}}
{"set": "a", "site": "site", "q": "gannet", "gains": {"grüße.html": 3, "/docs/birds/": 0}}
{"set": "a", "site": "site", "q": "seabird", "gains": {"index.html": 1}}
{"set": "a", "site": "site", "q": "puffin", "gains": {"SITE/docs/gr%C3%BC%C3%9Fe.html": 1, "index.html": 1}}
{"set": "b", "site": "site", "q": "puffin", "gains": {"grüße.html#nowhere": 1}}
{"site": "other", "q": "puffin", "gains": {"gone.html": 1}}`, "SITE", s.URL))
	o.call(1, "evaluate", "q.jsonl").says("no data yet")
	o.call(0, "crawl", "--config", "c.yaml")

	second := 1 / math.Log2(3)
	want := []relevance.Score{
		{Set: "a", Queries: 4, MRR: (1 + 0.5 + 0 + 1) / 4, NDCG: (1 + second + 0 + 1/(1+second)) / 4},
		{Set: "b", Queries: 1},
		{Set: "all", Queries: 1, Missing: 1},
	}
	got := lines[relevance.Score](o.call(0, "evaluate", "q.jsonl", "--json").says("all: 1 of 1 queries score 0"))
	if len(got) != len(want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	for i, score := range got {
		sameNDCG := math.Abs(score.NDCG-want[i].NDCG) < 1e-9
		score.NDCG, score.Milliseconds = want[i].NDCG, 0
		if score != want[i] || !sameNDCG {
			t.Errorf("got %+v, want %+v", got[i], want[i])
		}
	}
	o.call(0, "evaluate", "q.jsonl").says("MRR@10", "0.625")
	if each := one[relevance.Outcome](o.call(0, "evaluate", "q.jsonl", "--site", "other", "--each", "--json")); !each.Missing || !strings.Contains(each.First, "/docs/gr") {
		t.Errorf("the one query of the other site did %+v", each)
	}
	o.call(2, "evaluate", "q.jsonl", "--site", "third").says(`no query whose site is "third"`)
	o.call(2, "evaluate", "c.yaml").says("c.yaml: line 1:")
	o.call(2, "evaluate", "none.jsonl").says("none.jsonl")
}
