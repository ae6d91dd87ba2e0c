package article_test

import (
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
)

// The default extractor's guess at the template is scored here, where the labelled pages are.
func TestTemplateSparesPublicArticles(t *testing.T) {
	var whole, own score
	listings := 0
	for _, page := range labelledPages(t) {
		res := read(t, extract.Settings{}, page.HTML)
		var text strings.Builder
		from := 0
		for _, s := range res.Template {
			text.WriteString(res.Text[from:s.Start])
			from = s.End
		}
		whole.add(res.Text, page.Text)
		own.add(text.String()+res.Text[from:], page.Text)
		if res.Listing {
			listings++
		}
	}
	whole.report(t, "all text")
	own.report(t, "without the template")
	t.Logf("%d are taken for listings", listings)
	if mean(own.recalls) < 0.98 || mean(own.precisions) < 0.72 || listings > 4 {
		t.Error("want a recall of 0.98, a precision of 0.72, and at most four listings")
	}
}
