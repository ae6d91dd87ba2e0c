package backend

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// maxDocument keeps a row well inside the memory of an SQLite connection and, even
// spelt in hex, under PostgreSQL's 1 GB.
const maxDocument = 256 << 20

// The JSON names of hitFields and extraFields are a stored format.
type hitFields struct {
	URL       string       `json:"url,omitempty"`
	Title     string       `json:"title,omitempty"`
	NoSnippet []index.Span `json:"no_snippet,omitempty"`
	Language  string       `json:"language,omitempty"`
	MediaType string       `json:"media_type,omitempty"`
	Modified  time.Time    `json:"modified,omitzero"`
	Truncated bool         `json:"truncated,omitempty"`
	Fields    field.List   `json:"fields,omitempty"`
}

type extraFields struct {
	Markdown string        `json:"markdown,omitempty"`
	Chunks   []index.Chunk `json:"chunks,omitempty"`
}

// EncodeContent returns the columns that an SQL index stores beside a document's
// text: what a hit needs, and what only a whole document does.
func EncodeContent(d *index.Document) (h, t []byte, err error) {
	if h, err = json.Marshal(hitFields{d.URL, d.Title, d.NoSnippet, d.Language, d.MediaType, d.Modified, d.Truncated, d.Fields}); err != nil {
		return nil, nil, err
	}
	if t, err = json.Marshal(extraFields{d.Markdown, d.Chunks}); err != nil {
		return nil, nil, err
	}
	if size := len(d.Key) + len(h) + len(d.Text) + len(t); size > maxDocument {
		return nil, nil, fmt.Errorf("the document has %d MiB, and the index takes at most %d", size>>20, maxDocument>>20)
	}
	return h, t, nil
}

// DecodeHitFields sets what a hit needs of d.
func DecodeHitFields(data []byte, d *index.Document) error {
	var h hitFields
	err := json.Unmarshal(data, &h)
	d.URL, d.Title, d.NoSnippet, d.Language = h.URL, h.Title, h.NoSnippet, h.Language
	d.MediaType, d.Modified, d.Truncated, d.Fields = h.MediaType, h.Modified, h.Truncated, h.Fields
	return err
}

// DecodeExtraFields sets the Markdown and chunks of d.
func DecodeExtraFields(data []byte, d *index.Document) error {
	var t extraFields
	err := json.Unmarshal(data, &t)
	d.Markdown, d.Chunks = t.Markdown, t.Chunks
	return err
}
