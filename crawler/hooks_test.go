package crawler

import (
	"context"
	"strings"
	"testing"

	"github.com/spinne/spinne/index"
)

func TestSectionsGoWhenAHookChangesTheTextUnderThem(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*index.Document)
		sections int
	}{
		"another field": {func(d *index.Document) { d.Title = "New" }, 1},
		"text added":    {func(d *index.Document) { d.Text += " and more" }, 1},
		"text redacted": {func(d *index.Document) { d.Text = "XXXXXX plans" }, 0},
		"both changed":  {func(d *index.Document) { d.Text, d.Sections[0].HeadingEnd = "Our plans", 3 }, 1},
	} {
		doc := &index.Document{Text: "Merger plans", Sections: []index.Section{{HeadingEnd: 6, Level: 1, Fragment: "merger"}}, Template: []index.Span{{End: 6}}}
		err := callHook(t.Context(), func(_ context.Context, d *index.Document) error {
			c.change(d)
			return nil
		}, doc)
		if kept := len(doc.Template) > 0; kept != strings.HasPrefix(doc.Text, "Merger") {
			t.Errorf("%s: the template is %v", name, doc.Template)
		}
		if err != nil || len(doc.Sections) != c.sections {
			t.Errorf("%s: got %v, %v; want %d sections", name, doc.Sections, err, c.sections)
		}
	}
}
