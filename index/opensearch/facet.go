package opensearch

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spinne/spinne/index/internal/backend"
)

type aggregation struct {
	Filter    *query            `json:"filter,omitempty"`
	Composite *composite        `json:"composite,omitempty"`
	Terms     *termsAggregation `json:"terms,omitempty"`
}

type termsAggregation struct {
	Field   string `json:"field"`
	Include string `json:"include,omitempty"`
	Size    int    `json:"size"`
	AtLeast int    `json:"min_doc_count,omitempty"`
}

// A composite pages through the labels in order. Unlike a terms aggregation it
// counts exactly, however many shards and values there are.
type composite struct {
	Sources json.RawMessage `json:"sources"`
	After   bucketKey       `json:"after"`
	Size    int             `json:"size"`
}

type bucketKey struct {
	Label string `json:"label"`
}

type aggregate struct {
	Count   int64 `json:"doc_count"`
	Buckets []struct {
		Key   json.RawMessage `json:"key"`
		Count int             `json:"doc_count"`
	} `json:"buckets"`
}

// count fills counts with the number of matches for each value of a field.
func (x *Index) count(ctx context.Context, matches query, name string, counts map[string]int) error {
	start := labelStart(name)
	labels := &composite{Sources: json.RawMessage(`[{"label":{"terms":{"field":"values"}}}]`), After: bucketKey{start + beforeValues}}
	// The first page is short, as most of it may be labels of other fields.
	for labels.Size = 200; ; labels.Size = 5000 {
		answer, err := x.search(ctx, x.briefly(), searchRequest{Query: allOf(matches), Aggregations: map[string]aggregation{"labels": {Composite: labels}}})
		if err != nil {
			return err
		}
		buckets := answer.Aggregations["labels"].Buckets
		for _, b := range buckets {
			var key bucketKey
			if err := json.Unmarshal(b.Key, &key); err != nil {
				return err
			}
			if text, ok := strings.CutPrefix(key.Label, start+plainValue); ok {
				counts[text] = b.Count
			} else if !strings.HasPrefix(key.Label, start+longValue) {
				return nil
			} else if err := x.countLong(ctx, matches, key.Label, b.Count, counts); err != nil {
				return err
			}
			labels.After = key
		}
		if len(buckets) < labels.Size {
			return nil
		}
	}
}

// countLong finds the value behind a digest in one of the matches.
func (x *Index) countLong(ctx context.Context, matches query, digest string, n int, counts map[string]int) error {
	answer, err := x.search(ctx, x.briefly(), searchRequest{Query: allOf(matches, oneOf("values", []string{digest})), Size: 1, Source: valueSource})
	for _, h := range answer.Hits.Hits {
		for _, v := range backend.ValuesOf(h.Source.document()) {
			if label(v) == digest {
				counts[v.Text] = n
			}
		}
	}
	return err
}
