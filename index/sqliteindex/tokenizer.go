package sqliteindex

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
	"github.com/spinne/spinne/internal/fulltext"
	"github.com/spinne/spinne/internal/sqlitedb"
)

// Labels start with a capital letter, which no word's term does.
const everyDocument = "D"

func aclLabel(id int64) string         { return "A" + strconv.FormatInt(id, 10) }
func sourceLabel(source string) string { return "S" + digest(source) }

func valueLabel(v fulltext.Value) string {
	return "V" + digest(strconv.Itoa(len(v.Field))+":"+v.Field+v.Text)
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

func labelsOf(d *index.Document, aclID int64) []string {
	labels := []string{everyDocument, aclLabel(aclID), sourceLabel(d.Source)}
	for _, v := range backend.ValuesOf(d) {
		labels = append(labels, valueLabel(v))
	}
	return labels
}

// A tokenizer gives FTS5 the terms of documents and queries. The table stores no
// text, so a document stays on the Go side, and the values of its columns only
// name its parts. Only the writing connection touches the fields.
type tokenizer struct {
	analyzer *fulltext.Analyzer // while a document is inserted
	english  bool
}

// insert adds a document's terms, and returns its entries for the dictionary.
func (t *tokenizer) insert(tx *sqlitedb.Tx, id int64, text *fulltext.Text, labels []string) (entries []string, err error) {
	t.analyzer = fulltext.BorrowAnalyzer()
	defer func() {
		t.analyzer.Release()
		t.analyzer = nil
	}()
	t.analyzer.Begin(text)
	t.english = text.Languages&fulltext.English != 0
	err = tx.Exec("INSERT INTO terms (rowid, title, fields, headings, body, entries, labels) VALUES (?, 'title', 'fields', 'headings', 'body', 'entries', ?)", id, strings.Join(labels, " "))
	return slices.Clone(t.analyzer.Entries()), err
}

var partNames = [fulltext.PartCount]string{fulltext.Title: "title", fulltext.Fields: "fields", fulltext.Headings: "headings", fulltext.Body: "body"}

// Tokenize implements [fts5.Tokenizer].
func (t *tokenizer) Tokenize(flags fts5.TokenizeFlag, text, _ string, emit fts5.TokenCallback) error {
	if flags&fts5.TOKENIZE_DOCUMENT != 0 && t.analyzer == nil {
		return errors.New("no document is being indexed")
	}
	if part := slices.Index(partNames[:], text); part >= 0 && flags&fts5.TOKENIZE_DOCUMENT != 0 {
		return t.emitPart(fulltext.Part(part), emit)
	}
	if text == "entries" && flags&fts5.TOKENIZE_DOCUMENT != 0 {
		return t.emitEntries(emit)
	}
	// Labels and queries are terms already, with a | between the choices for one place.
	for place := range strings.SplitSeq(text, " ") {
		var flags fts5.TokenFlag
		for term := range strings.SplitSeq(place, "|") {
			if err := emit(flags, term, 0, 0); err != nil {
				return err
			}
			flags = fts5.TOKEN_COLOCATED
		}
	}
	return nil
}

func (t *tokenizer) emitPart(part fulltext.Part, emit fts5.TokenCallback) error {
	return t.analyzer.Terms(part, func(term string, samePlace bool) error {
		if samePlace {
			return emit(fts5.TOKEN_COLOCATED, term, 0, 0)
		}
		return emit(0, term, 0, 0)
	})
}

// emitEntries puts all entries in one place, so that they make no phrase. Where it can,
// it repeats a term of the document in their stead: one more position of a term costs
// FTS5 far less than one more term.
func (t *tokenizer) emitEntries(emit fts5.TokenCallback) error {
	var flags fts5.TokenFlag
	for _, entry := range t.analyzer.Entries() {
		if term, ok := fulltext.EnglishTerm(entry); ok && t.english {
			entry = term
		}
		if err := emit(flags, entry, 0, 0); err != nil {
			return err
		}
		flags = fts5.TOKEN_COLOCATED
	}
	return nil
}

// hasEntry matches the documents for which [tokenizer.emitEntries] had an entry.
func hasEntry(entry string) string {
	if term, ok := fulltext.EnglishTerm(entry); ok {
		return `("` + entry + `" OR entries : "` + term + `")`
	}
	return `"` + entry + `"`
}
