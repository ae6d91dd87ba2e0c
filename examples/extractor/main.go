// Extractor shows how to read a format of your own: it crawls a site, CSV files
// included, and prints the URLs that match a query.
//
//	go run ./examples/extractor URL QUERY
package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// A table is an [extract.Extractor] for CSV files in UTF-8. The first row
// becomes the field "column", and the others the text.
type table struct{}

func (table) Info() extract.Info {
	// Raise the revision whenever Extract changes: all files are then read again.
	return extract.Info{MediaTypes: []string{"text/csv"}, Revision: "1"}
}

func (table) Extract(ctx context.Context, in *extract.Input) (*extract.Result, error) {
	body := in.Body
	if in.Truncated { // half a row would not parse
		body = body[:bytes.LastIndexByte(body, '\n')+1]
	}
	rows := csv.NewReader(bytes.NewReader(bytes.ToValidUTF8(body, []byte("\uFFFD"))))
	var result extract.Result
	var text strings.Builder
	for ctx.Err() == nil {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF):
			result.Text = text.String()
			return &result, nil
		case err != nil: // the page is then failing, and keeps its old document
			return nil, err
		case result.Fields == nil:
			result.Fields = field.List{field.New("column", row...)}
		default:
			text.WriteString(strings.Join(row, " ") + "\n")
		}
	}
	return nil, ctx.Err()
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: extractor URL QUERY")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, url, query string, out io.Writer) error {
	idx := index.NewMemory()
	c, err := crawler.New("tables",
		crawler.WithStartURLs(url),
		crawler.WithExtractor(extract.Combine(table{}, extract.Default())),
		crawler.WithIndexer(idx),
	)
	if err != nil {
		return err
	}
	if _, err := c.Run(ctx); err != nil {
		return err
	}
	result, err := idx.Search(ctx, index.Query{Text: query, Match: index.MatchBest})
	if err != nil {
		return err
	}
	for _, hit := range result.Hits {
		fmt.Fprintf(out, "%s %q\n", hit.URL, hit.Fields.Texts("column"))
	}
	return nil
}
