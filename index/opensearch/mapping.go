package opensearch

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

const formatVersion = 1

// format1 has the settings and mapping of a new index. No name from a document
// becomes a field of it.
//
// Its similarities are BM25 without the statistics that the server would gather
// from hidden documents too: the usual lengths are fixed, and a search supplies
// the IDF of its terms as a boost. So all shards score alike, too.
//
//go:embed format1.json
var format1 []byte

// prepare creates the index, or checks the one that is there.
//
// Writes go through an alias and require one. A server that has lost the index
// would otherwise make a new one with a guessed mapping, in which principals are
// cut into words and ACLs admit the wrong readers.
func (x *Index) prepare(ctx context.Context) error {
	return retry(ctx, x.briefly(), func() error {
		err := x.checkFormat(ctx)
		if !hasType(err, indexMissing) {
			return err
		}
		if err := x.create(ctx); !hasType(err, "resource_already_exists_exception") {
			return err
		}
		if err = x.checkFormat(ctx); hasType(err, indexMissing) {
			return fmt.Errorf("there is an index %s-1 without this alias; give it the alias, or use another name", x.name)
		}
		return err
	})
}

func (x *Index) create(ctx context.Context) error {
	var definition struct {
		Settings json.RawMessage     `json:"settings"`
		Mappings json.RawMessage     `json:"mappings"`
		Aliases  map[string]struct{} `json:"aliases"`
	}
	if err := json.Unmarshal(format1, &definition); err != nil {
		return err
	}
	definition.Aliases = map[string]struct{}{x.name: {}}
	body, err := json.Marshal(definition)
	if err != nil {
		return err
	}
	_, err = send[struct{}](ctx, x.client, http.MethodPut, "/"+x.name+"-1", "application/json", body)
	return err
}

func (x *Index) checkFormat(ctx context.Context) error {
	type description struct {
		Mappings struct {
			Meta struct {
				Format int `json:"spinne_format"`
			} `json:"_meta"`
		} `json:"mappings"`
	}
	indexes, err := send[map[string]description](ctx, x.client, http.MethodGet, "/"+x.name+"/_mapping", "application/json", nil)
	if err != nil {
		return err
	}
	if len(indexes) != 1 {
		return fmt.Errorf("the name stands for %d indexes, not for one", len(indexes))
	}
	for name, d := range indexes {
		switch version := d.Mappings.Meta.Format; {
		case version < 1:
			return errors.New("it is an index of another program; use another name")
		case version > formatVersion:
			return fmt.Errorf("a newer version of Spinne wrote it: it has format version %d and this program reads up to %d; upgrade the program", version, formatVersion)
		case name == x.name:
			return errors.New("that is the name of the index itself; use its alias")
		}
	}
	return nil
}
