package index

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index/field"
)

// The first line of a file names its format.
const (
	jsonlFormat  = "spinne-index"
	jsonlVersion = 2 // has sections, which a rewrite by an older release would lose
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

var errForeign = errors.New("the file is not a Spinne index in JSON Lines; use another file name, or delete it and crawl again")

// parseHeader returns the format version.
func parseHeader(data []byte) (int, error) {
	var h header
	switch err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &h); {
	case err != nil, h.Format != jsonlFormat, h.Version < 1:
		return 0, errForeign
	case h.Version > jsonlVersion:
		return 0, fmt.Errorf("a newer version of Spinne wrote the file: it has format version %d and this program reads up to %d; upgrade the program", h.Version, jsonlVersion)
	}
	return h.Version, nil
}

func damaged(where string, cause error) error {
	return fmt.Errorf("the file is damaged %s (%w). Delete it and crawl again to rebuild it", where, cause)
}

type op string

const (
	opUpsert op = "upsert"
	opDelete op = "delete"
	opACL    op = "acl"
)

// A line is one write.
type line struct {
	Op      op        `json:"op"`
	Source  string    `json:"source"`
	Key     string    `json:"key"`
	Version int64     `json:"version"`
	Deleted time.Time `json:"deleted,omitzero"`

	URL       string     `json:"url,omitempty"`
	Title     string     `json:"title,omitempty"`
	Text      string     `json:"text,omitempty"`
	NoSnippet []Span     `json:"no_snippet,omitempty"`
	Sections  []Section  `json:"sections,omitempty"`
	Language  string     `json:"language,omitempty"`
	MediaType string     `json:"media_type,omitempty"`
	Modified  time.Time  `json:"modified,omitzero"`
	Truncated bool       `json:"truncated,omitempty"`
	Fields    field.List `json:"fields,omitempty"`
	Markdown  string     `json:"markdown,omitempty"`
	Chunks    []Chunk    `json:"chunks,omitempty"`
	ACL       acl.ACL    `json:"acl,omitempty"`
}

func upsertLine(d *Document) line {
	return line{
		Op: opUpsert, Source: d.Source, Key: d.Key, Version: d.Version,
		URL: d.URL, Title: d.Title, Text: d.Text, NoSnippet: d.NoSnippet, Sections: d.Sections, Language: d.Language,
		MediaType: d.MediaType, Modified: d.Modified, Truncated: d.Truncated, Fields: d.Fields,
		Markdown: d.Markdown, Chunks: d.Chunks, ACL: d.ACL,
	}
}

func deleteLine(ref Ref, when time.Time) line {
	return line{Op: opDelete, Source: ref.Source, Key: ref.Key, Version: ref.Version, Deleted: when.UTC().Truncate(time.Second)}
}

func aclLine(c ACLChange) line {
	return line{Op: opACL, Source: c.Ref.Source, Key: c.Ref.Key, Version: c.Ref.Version, ACL: c.ACL}
}

func parseLine(data []byte) (l line, err error) {
	if err := json.Unmarshal(data, &l); err != nil {
		return l, err
	}
	if l.Op != opUpsert && l.Op != opDelete && l.Op != opACL {
		return l, fmt.Errorf("unknown op %q", l.Op)
	}
	return l, new(l.document()).Check()
}

func (l *line) ref() Ref { return Ref{l.Source, l.Key, l.Version} }

func (l *line) document() Document {
	return Document{
		Source: l.Source, Key: l.Key, Version: l.Version,
		URL: l.URL, Title: l.Title, Text: l.Text, NoSnippet: l.NoSnippet, Sections: l.Sections, Language: l.Language,
		MediaType: l.MediaType, Modified: l.Modified, Truncated: l.Truncated, Fields: l.Fields,
		Markdown: l.Markdown, Chunks: l.Chunks, ACL: l.ACL,
	}
}
