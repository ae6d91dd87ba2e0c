package opensearch

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
	"github.com/spinne/spinne/internal/fulltext/twin"
)

func (s *stored) setFingerprint(f fulltext.Fingerprint) {
	if f.Valid() {
		content, address := f.Keys()
		s.Fingerprint = hex.EncodeToString([]byte(f))
		s.TwinKeys = []string{strconv.FormatUint(content, 36), strconv.FormatUint(address, 36)}
	}
}

// sharedKeys finds the keys that two matches or more have: the commonest, if they are
// more than a window.
func sharedKeys() map[string]aggregation {
	return map[string]aggregation{"shared": {Terms: &termsAggregation{Field: "twin_keys", Size: window, AtLeast: 2}}}
}

// addTwins adds to the outcome of a query those of its matches that have one of the keys which [sharedKeys] found.
func (s *search) addTwins(ctx context.Context, to *fulltext.Matches, matches query, found searchAnswer) error {
	to.Values = map[int64][]fulltext.Value{}
	var keys []string
	for _, b := range found.Aggregations["shared"].Buckets {
		var key string
		if err := json.Unmarshal(b.Key, &key); err != nil {
			return err
		}
		keys = append(keys, key)
	}
	r := searchRequest{Query: allOf(matches, oneOf("twin_keys", keys)), Sort: byName, Size: window, Values: []string{"fingerprint"}, Stored: nothingStored}
	if len(s.Facets) > 0 {
		r.Source, r.Stored = valueSource, ""
	}
	for more := keys != nil; more; {
		answer, err := s.send(ctx, r)
		if err != nil {
			return err
		}
		for _, h := range answer.Hits.Hits {
			id, err := s.idOf(h)
			if err != nil {
				return err
			}
			if f, _ := hex.DecodeString(h.Values.Fingerprint[0]); fulltext.Fingerprint(f).Valid() {
				to.Twins = append(to.Twins, twin.Match{ID: id, Fingerprint: fulltext.Fingerprint(f)})
				to.Values[id] = backend.ValuesOf(h.Source.document())
			}
			r.After = h.Sort
		}
		more = len(answer.Hits.Hits) == r.Size
	}
	return nil
}
