// Package relevance scores a search against queries whose right pages are known.
package relevance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spinne/spinne/internal/textfile"
)

// A Query is what a reader asked, and the pages that answer it.
type Query struct {
	// Set names the queries that are scored together.
	Set string `json:"set"`
	// Site names the site that the pages are on.
	Site string `json:"site"`
	Text string `json:"q"`
	// Gains says how good each page is, by its URL or its path below the site's
	// root. With a fragment, only that section is right.
	Gains map[string]float64 `json:"gains"`
}

const example = `{"q": "holiday", "gains": {"hr/leave.html": 1}}`

// Parse reads one JSON object after another. Its error names the line.
func Parse(file []byte) ([]Query, error) {
	text := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(textfile.Decode(file))))
	decoder := json.NewDecoder(bytes.NewReader(text))
	var queries []Query
	for {
		rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\n")
		var q Query
		err := decoder.Decode(&q)
		switch {
		case errors.Is(err, io.EOF) && len(queries) == 0:
			return nil, fmt.Errorf("it has no queries; a line is like %s", example)
		case errors.Is(err, io.EOF):
			return queries, nil
		case err == nil:
			err = q.check()
		}
		if err != nil {
			before := text[:len(text)-len(rest)]
			return nil, fmt.Errorf("line %d: %s; a line is like %s", 1+bytes.Count(before, []byte("\n")), describe(err), example)
		}
		q.Set = cmp.Or(q.Set, "all")
		queries = append(queries, q)
	}
}

func (q Query) check() error {
	gains := slices.Collect(maps.Values(q.Gains))
	switch {
	case strings.TrimSpace(q.Text) == "":
		return errors.New(`"q" is missing or blank`)
	case len(gains) == 0 || slices.Max(gains) <= 0:
		return errors.New(`"gains" names no page with a gain above 0`)
	case slices.Min(gains) < 0:
		return errors.New("a gain is below 0")
	}
	return nil
}

func describe(err error) string {
	wrong, isType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isType && wrong.Field == "":
		return "it is a JSON " + wrong.Value + ", not an object"
	case isType:
		return fmt.Sprintf("%q cannot take a JSON %s", wrong.Field, wrong.Value)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the file ends before the object does"
	}
	return err.Error()
}
