package spinne_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/sqlitestore"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/sqliteindex"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	idx, err := sqliteindex.Open(ctx, "data/index.db")
	check(err)
	state, err := sqlitestore.Open(ctx, "data/state.db")
	check(err)
	c, err := crawler.New("handbook", crawler.WithStartURLs("https://intranet.example.com/"),
		crawler.WithIndexer(idx), crawler.WithStorage(state))
	check(err)
	report, err := c.Run(ctx) // first call: everything; later calls: what changed
	check(err)
	result, err := idx.Search(ctx, index.Query{Text: "holiday", Match: index.MatchBest, Principals: []acl.Principal{"staff"}})
	check(err)
	fmt.Println(report.Status, result.Total)
	check(state.Close())
	check(idx.Close())
}
