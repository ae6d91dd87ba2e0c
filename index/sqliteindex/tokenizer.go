package sqliteindex

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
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

// A tokenizer gives FTS5 the terms of documents and queries. The table stores no
// text, so a document stays on the Go side, and the values of its columns only
// name its parts. Only the writing connection touches the fields.
type tokenizer struct {
	analyzer fulltext.Analyzer
	text     *fulltext.Text
}

// insert adds a document's terms.
func (t *tokenizer) insert(tx *sqlitedb.Tx, id, aclID int64, d *index.Document) error {
	labels := []string{everyDocument, aclLabel(aclID), sourceLabel(d.Source)}
	for _, v := range fulltext.Values(d.Fields) {
		labels = append(labels, valueLabel(v))
	}
	t.text = backend.TextOf(d)
	defer func() { t.text = nil }()
	return tx.Exec("INSERT INTO terms (rowid, title, fields, body, labels) VALUES (?, 'title', 'fields', 'body', ?)", id, strings.Join(labels, " "))
}

// Tokenize implements [fts5.Tokenizer].
func (t *tokenizer) Tokenize(flags fts5.TokenizeFlag, text, _ string, emit fts5.TokenCallback) error {
	if flags&fts5.TOKENIZE_DOCUMENT != 0 {
		switch text {
		case "title":
			return t.emitPart(fulltext.Title, emit)
		case "fields":
			return t.emitPart(fulltext.Fields, emit)
		case "body":
			return t.emitPart(fulltext.Body, emit)
		}
	}
	// Labels and queries are terms already.
	for term := range strings.SplitSeq(text, " ") {
		if err := emit(0, term, 0, 0); err != nil {
			return err
		}
	}
	return nil
}

func (t *tokenizer) emitPart(part fulltext.Part, emit fts5.TokenCallback) error {
	if t.text == nil {
		return errors.New("no document is being indexed")
	}
	return t.analyzer.Terms(t.text, part, func(term string, samePlace bool) error {
		if samePlace {
			return emit(fts5.TOKEN_COLOCATED, term, 0, 0)
		}
		return emit(0, term, 0, 0)
	})
}
