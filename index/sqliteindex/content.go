package sqliteindex

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// A content is a document ready for its row in the table of contents.
type content struct {
	*index.Document
	hitFields, extraFields string
}

func encode(d *index.Document) (content, error) {
	hitFields, extraFields, err := backend.EncodeContent(d)
	return content{d, string(hitFields), string(extraFields)}, err
}

func decode[T any](data []byte) (v T, err error) {
	err = damage(json.Unmarshal(data, &v))
	return v, err
}

func damage(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", sqlitedb.ErrDamaged, err)
	}
	return nil
}

// loadSearchable returns what searches use of a document: not its version, ACL,
// Markdown or chunks.
func loadSearchable(tx *sqlitedb.Tx, id int64) (d *index.Document, err error) {
	err = tx.Query("SELECT source, key, head, text, sections FROM documents JOIN contents USING (id) WHERE id = ?", func(row *sqlite3.Stmt) error {
		d = &index.Document{Source: row.ColumnText(0), Key: row.ColumnText(1), Text: row.ColumnText(3)}
		sections, err := backend.DecodeSections(row.ColumnRawBlob(4))
		d.Sections = sections
		return damage(errors.Join(err, backend.DecodeHitFields(row.ColumnRawText(2), d)))
	}, id)
	if err == nil && d == nil {
		err = fmt.Errorf("%w: document %d has no content", sqlitedb.ErrDamaged, id)
	}
	return d, err
}

// loadExtraFields adds the Markdown and chunks to d.
func loadExtraFields(tx *sqlitedb.Tx, id int64, d *index.Document) error {
	return tx.Query("SELECT tail FROM contents WHERE id = ?", func(row *sqlite3.Stmt) error {
		return damage(backend.DecodeExtraFields(row.ColumnRawText(0), d))
	}, id)
}
