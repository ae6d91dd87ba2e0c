package opensearch

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/spinne/spinne/index/internal/migration"
)

// migrate brings an index of format 1 to format 2 where it is, since that only adds
// fields. It writes each document without languages anew, under the same version. So
// it goes on where it was stopped, and never undoes a later write.
func (x *Index) migrate(ctx context.Context) error {
	if err := x.putMapping(ctx, meta{formatVersion, true}); err != nil {
		return err
	}
	old := query{Bool: &boolQuery{Filter: []query{anyDocument()}, MustNot: []query{{Exists: &fieldName{"languages"}}}}}
	counts, err := x.search(ctx, x.retryTime, searchRequest{Query: anyDocument(), CountAll: true, Aggregations: map[string]aggregation{"old": {Filter: &old}}})
	if err != nil {
		return err
	}
	total := counts.Hits.Total.Value
	done := total - int(counts.Aggregations["old"].Count)
	r := searchRequest{Query: old, Sort: byName, Size: documentsAtOnce, Source: wholeSource}
	for {
		answer, err := x.search(ctx, x.retryTime, r)
		if err != nil {
			return err
		}
		hits := answer.Hits.Hits
		if len(hits) == 0 {
			return x.putMapping(ctx, meta{Format: formatVersion})
		}
		if err := x.writeAnew(ctx, hits); err != nil {
			return err
		}
		r.After, done = hits[len(hits)-1].Sort, min(done+len(hits), total)
		migration.Report(ctx, done, total)
	}
}

func (x *Index) writeAnew(ctx context.Context, hits []hit) error {
	b := &bulk{index: x}
	for _, h := range hits {
		if err := b.addDocument(ctx, h.Source.document(), notOlder); err != nil {
			return err
		}
	}
	if err := b.refused.Or(b.flush(ctx)); err != nil {
		return fmt.Errorf("the migration to format %d stopped, and goes on when the index is opened again: %w", formatVersion, err)
	}
	return nil
}

func (x *Index) putMapping(ctx context.Context, m meta) error {
	var d definition
	if err := json.Unmarshal(definitionJSON, &d); err != nil {
		return err
	}
	d.Mappings.Meta = m
	body, err := json.Marshal(d.Mappings)
	if err != nil {
		return err
	}
	return retry(ctx, x.retryTime, func() error {
		_, err := send[struct{}](ctx, x.client, http.MethodPut, "/"+x.name+"/_mapping", "application/json", body)
		return err
	})
}
