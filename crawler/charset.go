package crawler

import (
	"context"
	"net/http"

	"github.com/spinne/spinne/crawler/internal/visit"
)

// A charsetFetcher makes every answer name one charset. It lies below the
// layers, so that a browser reads a page in it, and what that renders is left alone.
type charsetFetcher struct {
	Fetcher
	charset string
}

func (f charsetFetcher) Fetch(ctx context.Context, req *Request) (*Response, error) {
	res, err := f.Fetcher.Fetch(ctx, req)
	if err != nil || res == nil {
		return res, err
	}
	var mediaType string
	if values := res.Header.Values("Content-Type"); len(values) > 0 {
		mediaType, _ = visit.ParseType(values[len(values)-1])
	}
	labelled := *res
	labelled.Header = res.Header.Clone()
	if labelled.Header == nil {
		labelled.Header = http.Header{}
	}
	labelled.Header.Set("Content-Type", mediaType+"; charset="+f.charset)
	return &labelled, nil
}
