package opensearch

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

const formatVersion = 2

// definitionJSON has the settings and mapping of a new index. No name from a document
// becomes a field of it.
//
// Its similarities are BM25 without the statistics that the server would gather
// from hidden documents too: the usual lengths are fixed, and a search supplies
// the IDF of its terms as a boost. So all shards score alike, too.
//
//go:embed definition.json
var definitionJSON []byte

type definition struct {
	Settings json.RawMessage     `json:"settings"`
	Mappings mapping             `json:"mappings"`
	Aliases  map[string]struct{} `json:"aliases"`
}

type mapping struct {
	Meta       meta            `json:"_meta"`
	Dynamic    json.RawMessage `json:"dynamic"`
	Properties json.RawMessage `json:"properties"`
}

type meta struct {
	Format int `json:"spinne_format"`
	// Migrating says that some documents may still have the terms of the format before.
	Migrating bool `json:"spinne_migrating,omitempty"`
}

// prepare creates the index, or checks and migrates the one that is there.
//
// Writes go through an alias and require one. A server that has lost the index
// would otherwise make a new one with a guessed mapping, in which principals are
// cut into words and ACLs admit the wrong readers.
func (x *Index) prepare(ctx context.Context) error {
	var found meta
	err := retry(ctx, x.briefly(), func() (err error) {
		found, err = x.checkFormat(ctx)
		if !hasType(err, indexMissing) {
			return err
		}
		if err := x.create(ctx); !hasType(err, "resource_already_exists_exception") {
			found = meta{Format: formatVersion}
			return err
		}
		if found, err = x.checkFormat(ctx); hasType(err, indexMissing) {
			return fmt.Errorf("there is an index %s-1 without this alias; give it the alias, or use another name", x.name)
		}
		return err
	})
	if err != nil || found == (meta{Format: formatVersion}) {
		return err
	}
	return x.migrate(ctx)
}

func (x *Index) create(ctx context.Context) error {
	var d definition
	if err := json.Unmarshal(definitionJSON, &d); err != nil {
		return err
	}
	d.Aliases = map[string]struct{}{x.name: {}}
	body, err := json.Marshal(d)
	if err != nil {
		return err
	}
	_, err = send[struct{}](ctx, x.client, http.MethodPut, "/"+x.name+"-1", "application/json", body)
	return err
}

func (x *Index) checkFormat(ctx context.Context) (found meta, err error) {
	indexes, err := send[map[string]definition](ctx, x.client, http.MethodGet, "/"+x.name+"/_mapping", "application/json", nil)
	if err != nil {
		return found, err
	}
	if len(indexes) != 1 {
		return found, fmt.Errorf("the name stands for %d indexes, not for one", len(indexes))
	}
	for name, d := range indexes {
		found = d.Mappings.Meta
		switch {
		case found.Format < 1:
			return found, errors.New("it is an index of another program; use another name")
		case found.Format > formatVersion:
			return found, fmt.Errorf("a newer version of Spinne wrote it: it has format version %d and this program reads up to %d; upgrade the program", found.Format, formatVersion)
		case name == x.name:
			return found, errors.New("that is the name of the index itself; use its alias")
		}
	}
	return found, nil
}
