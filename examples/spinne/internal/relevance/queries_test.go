package relevance

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const line = `{"set": "a", "q": "Büro", "gains": {"b.html": 1}}`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := Query{Set: "a", Text: "Büro", Gains: map[string]float64{"b.html": 1}}
	for name, file := range map[string]string{
		"clean":             line + "\n" + line + "\n",
		"Notepad":           "\ufeff" + line + "\r\n\r\n" + line,
		"windows-1252":      strings.ReplaceAll(line+"\r"+line, "ü", "\xfc"),
		"indented":          strings.ReplaceAll(line+"\n"+line, ", ", ",\n\t"),
		"with further keys": strings.ReplaceAll(line+"\n"+line, `"q"`, `"id": 7, "q"`),
	} {
		if got, err := Parse([]byte(file)); err != nil || !reflect.DeepEqual(got, []Query{want, want}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for last, want := range map[string]string{
		`{"q": "a", "gains": {"b": 1},}`:         "invalid character '}'",
		`{"q": "a"`:                              "the file ends",
		`{"query": "a", "gains": {"b": 1}}`:      `"q" is missing`,
		`{"q": "a", "gains": {}}`:                `"gains" names no page`,
		`{"q": "a", "gains": ["b"]}`:             `"gains" cannot take a JSON array`,
		`{"q": "a", "gains": {"b": 1, "c": -1}}`: "a gain is below 0",
		`[` + line + `]`:                         "it is a JSON array, not an object",
	} {
		if _, err := Parse([]byte(line + "\r\n\r\n" + last + "\r\n")); !strings.HasPrefix(fmt.Sprint(err), "line 3: "+want) {
			t.Errorf("%s: got %v, want line 3: %s", last, err, want)
		}
	}
	if _, err := Parse([]byte("\n")); !strings.Contains(fmt.Sprint(err), "no queries") {
		t.Errorf("an empty file: %v", err)
	}
}
