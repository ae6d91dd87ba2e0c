// Quickstart crawls a site into memory and searches it.
//
//	go run ./examples/quickstart                 # a small site that it serves itself
//	go run ./examples/quickstart URL [WORD...]   # up to 50 pages below URL
package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/index"
)

//go:embed site
var site embed.FS

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) == 0 {
		server := httptest.NewServer(http.FileServerFS(site))
		defer server.Close()
		args = []string{server.URL + "/site/", "holiday"}
	}
	url, query := args[0], strings.Join(args[1:], " ")

	// By default a crawler obeys robots.txt, and starts at most ten requests a second.
	idx := index.NewMemory()
	c, err := crawler.New("quickstart",
		crawler.WithStartURLs(url),
		crawler.WithScope(crawler.Scope{BelowStartPaths: true}),
		crawler.WithLimits(crawler.Limits{Pages: 50}),
		crawler.WithSitemapRules(crawler.SitemapRules{NoDiscovery: true}),
		crawler.WithIndexer(idx),
	)
	if err != nil {
		return err
	}
	report, err := c.Run(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Indexed %d pages of %s\n", report.Added, url)
	for _, problem := range report.Problems {
		fmt.Fprintf(out, "Note: %q\n", problem)
	}

	result, err := idx.Search(ctx, index.Query{Text: query, Match: index.MatchBest, Limit: 5})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d match %q\n", result.Total, cmp.Or(result.Corrected, query))
	for _, hit := range result.Hits { // quoted, so that no page can send escapes to the terminal
		fmt.Fprintf(out, "\n%q\n  %s\n  %q\n", hit.Title, hit.URL, hit.Snippet.Text)
	}
	return nil
}
