package bench_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/bench/job"
	"github.com/spinne/spinne/internal/testenv"
)

// writeDocuments writes ten copies of the manuals. Half of the documents are
// public, and the others belong to one of 50 groups.
func writeDocuments(b *testing.B) (path string, count int) {
	path = filepath.Join(b.TempDir(), "documents.jsonl")
	file, err := os.Create(path)
	must(b, err)
	defer file.Close()
	var docs []job.Document
	extractor := extract.Default()
	for _, root := range []string{testenv.PostgreSQLManual(b), testenv.PythonManual(b)} {
		must(b, filepath.WalkDir(root+"/", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			body, err := os.ReadFile(path)
			must(b, err)
			page, err := extractor.Extract(b.Context(), &extract.Input{MediaType: "text/html", Body: body})
			must(b, err)
			d := job.Document{Key: path, Title: page.Title, Text: page.Text, Language: page.Language}
			for _, s := range page.Sections {
				d.Sections = append(d.Sections, job.Section(s))
			}
			docs = append(docs, d)
			return nil
		}))
	}
	for n := range 10 {
		for _, d := range docs {
			if d.Key, d.Group = fmt.Sprint(n, d.Key), "everyone"; n%2 == 1 {
				d.Group = fmt.Sprint("group", count%50)
			}
			must(b, json.NewEncoder(file).Encode(d))
			count++
		}
	}
	return path, count
}

func BenchmarkSearch(b *testing.B) {
	reader := []string{"group0", "group1", "group2", "group3", "group4"}
	names := []string{"rare", "common", "two", "phrase"}
	queries := []job.Query{
		{Text: "wraparound", Groups: reader},
		{Text: "function", Groups: reader},
		{Text: "vacuum full", Groups: reader},
		{Text: "create index", Groups: reader, Phrase: true},
	}
	documents, count := writeDocuments(b)
	j := job.Job{Folder: b.TempDir(), Index: true, Documents: documents}
	bleve, spinne := build(b, "bleve"), build(b, "spinne")
	bleve.run(b, j)
	spinne.run(b, j)
	j.Queries = queries
	filter := j
	filter.Filter = true // each of Bleve's two ways is the faster for some queries
	var clauses, filters, ours []*job.Result
	for range 3 * rounds { // a turn is short, so a busy moment can spoil several
		clause, _ := bleve.run(b, j)
		our, _ := spinne.run(b, j)
		filtered, _ := bleve.run(b, filter)
		clauses, filters, ours = append(clauses, clause), append(filters, filtered), append(ours, our)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(count), "documents")
	for i, name := range names {
		milliseconds := func(r *job.Result) float64 { return r.Medians[i].Seconds() * 1000 }
		b.ReportMetric(median(ours, milliseconds), name+"-spinne-ms")
		for way, theirs := range map[string][]*job.Result{"clause": clauses, "filter": filters} {
			// Spinne also finds other forms of a word, and words in titles.
			if theirs[0].Matches[i] == 0 || ours[0].Matches[i] < theirs[0].Matches[i]*9/10 {
				b.Fatalf("%s: Spinne has %d matches and Bleve %d", name, ours[0].Matches[i], theirs[0].Matches[i])
			}
			var ratios []float64
			for turn := range ours {
				ratios = append(ratios, milliseconds(theirs[turn])/milliseconds(ours[turn]))
			}
			b.ReportMetric(median(theirs, milliseconds), name+"-"+way+"-ms")
			b.ReportMetric(middle(ratios), name+"-"+way+"-ratio")
		}
		b.Logf("%s: %d matches in Bleve, %d in Spinne", name, clauses[0].Matches[i], ours[0].Matches[i])
	}
}
