package extract_test

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/net/html"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/testenv"
)

var every = flag.Int("every", 5, "compare both paths on every nth page of the manuals")

// manuals returns every nth page of the PostgreSQL and Python manuals.
func manuals(tb testing.TB, nth int) (pages []*extract.Input) {
	seen := 0
	for _, root := range []string{testenv.PostgreSQLManual(tb), testenv.PythonManual(tb)} {
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			if seen++; seen%nth != 0 {
				return nil
			}
			body, err := os.ReadFile(filepath.Join(root, path))
			pages = append(pages, &extract.Input{URL: "https://example.com/" + path, MediaType: "text/html", Body: body})
			return err
		})
		if err != nil {
			tb.Fatal(err)
		}
	}
	return pages
}

func benchmark(b *testing.B, each func(*extract.Input)) {
	pages, size := manuals(b, 1), 0
	for _, in := range pages {
		size += len(in.Body)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, in := range pages {
			each(in)
		}
	}
	b.ReportMetric(float64(len(pages)), "pages/op")
}

func benchmarkExtractor(b *testing.B, e extract.Extractor) {
	benchmark(b, func(in *extract.Input) {
		if _, err := e.Extract(b.Context(), in); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkManuals(b *testing.B) { benchmarkExtractor(b, extract.Default()) }

// The yardstick: x/net/html's tokenizer, with nothing done to its tokens.
func BenchmarkManualsBareTokenizer(b *testing.B) {
	benchmark(b, func(in *extract.Input) {
		for z := html.NewTokenizer(bytes.NewReader(in.Body)); z.Next() != html.ErrorToken; {
		}
	})
}

func TestLinksCostNoAllocations(t *testing.T) {
	in := &extract.Input{MediaType: "text/html", Body: bytes.Repeat([]byte(`<li><A class=x href="a?b&amp;c" rel=nofollow>K&auml;se</a>`), 5000)}
	e := extract.Default()
	if n := testing.AllocsPerRun(3, func() { _, _ = e.Extract(t.Context(), in) }); n > 200 {
		t.Errorf("%v allocations for 5000 links", n)
	}
}

func BenchmarkManualsWithTree(b *testing.B) { benchmarkExtractor(b, with(b, viaTree)) }

func TestBothPathsFindTheSameWordsSectionsAndLinks(t *testing.T) {
	tokens := extract.Default()
	tree := with(t, extract.Settings{Fields: []extract.FieldRule{{Name: "href", XPath: "//*[self::a or @rel='next' or @rel='prev']/@href | //object/@data"}}})
	for _, in := range manuals(t, *every) {
		want := read(t, tokens, in.MediaType, string(in.Body))
		got := read(t, tree, in.MediaType, string(in.Body))
		if got.Text != want.Text {
			t.Errorf("%s: the texts differ", in.URL)
		}
		if !slices.Equal(got.Sections, want.Sections) || !slices.Equal(got.Template, want.Template) {
			t.Errorf("%s: the sections or the template differ", in.URL)
		}
		var hrefs []string
		for _, link := range want.Links {
			if link.Href != "" {
				hrefs = append(hrefs, link.Href)
			}
		}
		inTree := got.Fields.Texts("href")
		if len(got.Warnings) > 0 {
			hrefs = hrefs[:len(inTree)] // an index has more links than a field has values
		}
		if !slices.Equal(inTree, hrefs) {
			t.Errorf("%s: %d links in the tree, %d in the tokens", in.URL, len(inTree), len(hrefs))
		}
	}
}
