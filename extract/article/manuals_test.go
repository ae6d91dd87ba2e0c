package article_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/article"
	"github.com/spinne/spinne/internal/testenv"
)

var every = flag.Int("every", 25, "read every nth page of the manuals")

func TestManualsKeepCodeAndTables(t *testing.T) {
	for _, manual := range []struct{ root, content, chrome string }{
		{testenv.PostgreSQLManual(t), "/html/body/div[not(starts-with(@class, 'nav'))]", "Prev\nUp"},
		{testenv.PythonManual(t), "//*[@role='main']", "Report a Bug"},
	} {
		var words score
		var pages, samples, lost, withChrome, anchors, lostAnchors int
		err := fs.WalkDir(os.DirFS(manual.root), ".", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			if pages++; pages%*every != 0 {
				return nil
			}
			body, err := os.ReadFile(filepath.Join(manual.root, path))
			truth := read(t, extract.Settings{Content: manual.content, Fields: []extract.FieldRule{
				{Name: "sample", XPath: manual.content + "//pre"},
				{Name: "sample", XPath: manual.content + "//table[.//th]"},
			}}, string(body))
			res := read(t, extract.Settings{Article: article.New()}, string(body))
			for _, s := range truth.Sections {
				if s.Fragment == "" {
					continue
				}
				anchors++
				if !slices.ContainsFunc(res.Sections, func(kept extract.Section) bool { return kept.Fragment == s.Fragment }) {
					lostAnchors++
				}
			}
			got := res.Text
			words.add(got, truth.Text)
			if strings.Contains(got, manual.chrome) {
				withChrome++
			}
			got = strings.ReplaceAll(got, "\n", " ")
			for _, sample := range truth.Fields.Texts("sample") {
				if samples++; !strings.Contains(got, sample) {
					lost++
					t.Errorf("%s lost %.60q", path, sample)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%d of %d code samples and tables lost; %d pages keep their menu", lost, samples, withChrome)
		t.Logf("%d of %d anchors lost", lostAnchors, anchors)
		if anchors == 0 || lostAnchors > anchors/20 {
			t.Error("want 95% of the sections' anchors kept")
		}
		if words.report(t, manual.root) < 0.95 {
			t.Error("want F1 of at least 0.95")
		}
	}
}
