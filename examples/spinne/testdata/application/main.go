// Application is written against the first release, and must stay as it is. It
// crawls a URL with an extractor whose results and revision never change.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/sqlitestore"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/index/sqliteindex"
)

type steady struct{ extract.Extractor }

func (steady) Info() extract.Info {
	return extract.Info{MediaTypes: []string{"text/html"}, Revision: "1"}
}

func (s steady) Extract(ctx context.Context, in *extract.Input) (*extract.Result, error) {
	res, err := s.Extractor.Extract(ctx, in)
	if err != nil {
		return nil, err
	}
	return &extract.Result{Title: res.Title, Text: res.Text, Links: res.Links}, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	ctx := context.Background()
	idx, err := sqliteindex.Open(ctx, "spinne-data/index.db")
	check(err)
	state, err := sqlitestore.Open(ctx, "spinne-data/state.db")
	check(err)
	c, err := crawler.New("site", crawler.WithStartURLs(os.Args[1]),
		crawler.WithExtractor(steady{extract.Default()}), crawler.WithIndexer(idx), crawler.WithStorage(state))
	check(err)
	report, err := c.Run(ctx)
	check(err)
	fmt.Printf("%s, resumed: %t, added: %d\n", report.Status, report.Resumed, report.Added)
	check(state.Close())
	check(idx.Close())
}
