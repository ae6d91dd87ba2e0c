package opensearch

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
)

// A stored is the _source of a document. A tombstone has Deleted, and no Key.
type stored struct {
	Deleted time.Time `json:"deleted,omitzero"`

	Source    string          `json:"source,omitempty"`
	Key       string          `json:"key,omitempty"`
	Version   int64           `json:"version"` // the server's own cannot be listed quickly
	URL       string          `json:"url,omitempty"`
	Title     string          `json:"title,omitempty"`
	Text      string          `json:"text,omitempty"`
	NoSnippet []index.Span    `json:"no_snippet,omitempty"`
	Sections  []index.Section `json:"sections,omitempty"`
	Template  []index.Span    `json:"template,omitempty"`
	Listing   bool            `json:"listing,omitempty"`
	Canonical string          `json:"canonical,omitempty"`
	Language  string          `json:"language,omitempty"`
	MediaType string          `json:"media_type,omitempty"`
	Modified  time.Time       `json:"modified,omitzero"`
	Truncated bool            `json:"truncated,omitempty"`
	Fields    field.List      `json:"fields,omitempty"`
	Markdown  string          `json:"markdown,omitempty"`
	Chunks    []index.Chunk   `json:"chunks,omitempty"`
	ACL       []storedList    `json:"acl,omitempty"`

	// The rest is derived.
	Date        *int64             `json:"date,omitempty"`
	Values      []string           `json:"values,omitempty"`
	Access      backend.Access     `json:"access,omitzero"`
	Languages   fulltext.Languages `json:"languages,omitempty"`
	Words       []string           `json:"words,omitempty"`       // see wordOf
	Fingerprint string             `json:"fingerprint,omitempty"` // in hex
	TwinKeys    []string           `json:"twin_keys,omitempty"`
	Terms       storedTerms        `json:"terms,omitzero"`
}

// A storedList is an object, since filtering a _source drops an empty array from
// an array, and with it a list that admits nobody.
type storedList struct {
	Length  int      `json:"length"`
	Entries acl.List `json:"entries,omitempty"`
}

// storedTerms have a space between words, and a | between the terms of one word.
type storedTerms struct {
	Title    string `json:"title,omitempty"`
	Fields   string `json:"fields,omitempty"`
	Headings string `json:"headings,omitempty"`
	Text     string `json:"text,omitempty"`
}

// derivedFields need not be read back.
const derivedFields = "date,values,access,languages,words,fingerprint,twin_keys,terms"

func idOf(name []byte) string { return hex.EncodeToString(name) }

func store(d *index.Document) (s stored, err error) {
	s = stored{
		Source: d.Source, Key: d.Key, Version: d.Version, URL: d.URL, Title: d.Title, Text: d.Text, NoSnippet: d.NoSnippet, Sections: d.Sections,
		Template: d.Template, Listing: d.Listing, Canonical: d.Canonical,
		Language: d.Language, MediaType: d.MediaType, Modified: d.Modified, Truncated: d.Truncated,
		Fields: d.Fields, Markdown: d.Markdown, Chunks: d.Chunks,
	}
	for _, list := range d.ACL {
		s.ACL = append(s.ACL, storedList{len(list), list})
	}
	if s.Access, err = backend.AccessOf(d.ACL); err != nil {
		return s, err
	}
	if !d.Modified.IsZero() {
		s.Date = new(fulltext.Date(d.Modified))
	}
	for _, v := range backend.ValuesOf(d) {
		s.Values = append(s.Values, label(v))
	}
	a, text := fulltext.BorrowAnalyzer(), backend.TextOf(d)
	defer a.Release()
	a.Begin(text)
	s.Terms = storedTerms{spell(a, fulltext.Title), spell(a, fulltext.Fields), spell(a, fulltext.Headings), spell(a, fulltext.Body)}
	s.Languages = text.Languages
	s.setFingerprint(text.Fingerprint(d.Source, d.Key))
	for _, entry := range a.Entries() {
		s.Words = append(s.Words, wordOf(entry))
	}
	return s, nil
}

// wordOf puts its length before an entry of the dictionary. The server takes seconds
// for a pattern that counts letters.
func wordOf(entry string) string { return lengthMark(fulltext.EntryLength(entry)) + entry }

func lengthMark(length int) string { return fmt.Sprintf("%02d", min(length, 99)) }

// maxPlace is the length at which the server's tokenizer would cut the terms of one word.
const maxPlace = 1024

func spell(a *fulltext.Analyzer, part fulltext.Part) string {
	var b strings.Builder
	place := 0
	_ = a.Terms(part, func(term string, samePlace bool) error { // only this function could fail
		switch {
		case !samePlace && b.Len() > 0:
			b.WriteByte(' ')
			place = b.Len()
		case !samePlace:
		case b.Len()-place+len(term) >= maxPlace:
			return nil
		default:
			b.WriteByte('|')
		}
		b.WriteString(term)
		return nil
	})
	return b.String()
}

func (s *stored) document() *index.Document {
	d := &index.Document{
		Source: s.Source, Key: s.Key, Version: s.Version, URL: s.URL, Title: s.Title, Text: s.Text, NoSnippet: s.NoSnippet, Sections: s.Sections,
		Template: s.Template, Listing: s.Listing, Canonical: s.Canonical,
		Language: s.Language, MediaType: s.MediaType, Modified: s.Modified, Truncated: s.Truncated,
		Fields: s.Fields, Markdown: s.Markdown, Chunks: s.Chunks,
	}
	for _, list := range s.ACL {
		d.ACL = append(d.ACL, list.Entries)
	}
	return d
}

// A label is a field's name and then "=" and a value, or ">" and the digest of a
// value that is too long for a term. So those of one field sort together, right
// after the name and "<".
const (
	beforeValues = "<"
	plainValue   = "="
	longValue    = ">"
	maxPlain     = 8 << 10
)

func label(v fulltext.Value) string {
	if len(v.Text) > maxPlain || !utf8.ValidString(v.Text) {
		return labelStart(v.Field) + longValue + idOf(backend.Digest(v.Field, v.Text))
	}
	return labelStart(v.Field) + plainValue + v.Text
}

func labelStart(name string) string {
	if escaped := url.QueryEscape(name); len(escaped) <= maxPlain {
		return escaped
	}
	return "#" + idOf(backend.Digest(name, ""))
}
