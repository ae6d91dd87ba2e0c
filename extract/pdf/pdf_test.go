package pdf_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/markdown"
	"github.com/spinne/spinne/extract/pdf"
)

// cacheDir lets the tests compile the engine once.
var cacheDir string

func TestMain(m *testing.M) {
	var err error
	if cacheDir, err = os.MkdirTemp("", "spinne-pdf"); err != nil {
		log.Fatal(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(cacheDir)
		os.Exit(code)
	}))
}

func open(t *testing.T, options ...pdf.Option) *pdf.Extractor {
	t.Helper()
	e, err := pdf.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

func input(body []byte) *extract.Input {
	return &extract.Input{MediaType: "application/pdf", Body: body}
}

func file(t *testing.T, path string) *extract.Input {
	t.Helper()
	body, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return input(body)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func says(t *testing.T, err error, reasons ...string) {
	t.Helper()
	for _, reason := range reasons {
		if !strings.Contains(fmt.Sprint(err), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

// handmade returns a file of one page, whose objects are numbered from 4. The
// engine mends its missing cross-reference table.
func handmade(catalog, page string, objects ...string) *extract.Input {
	var b strings.Builder
	b.WriteString("%PDF-1.4\n")
	for i, object := range append([]string{
		"<</Type/Catalog/Pages 2 0 R" + catalog + ">>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R" + page + ">>",
	}, objects...) {
		fmt.Fprintf(&b, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return input([]byte(b.String() + "trailer\n<</Root 1 0 R>>\n%%EOF"))
}

func stream(dict, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", dict, len(data), data)
}

// bomb has forms that draw each other ten times over, twelve deep.
func bomb() *extract.Input {
	objects := []string{stream("", "/X Do")}
	for i := range 12 {
		objects = append(objects, stream(fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", i+6), strings.Repeat("/X Do ", 10)))
	}
	return handmade("", "/Resources<</XObject<</X 5 0 R>>>>", objects...)
}

// The cases share one engine, as starting it is most of their cost.
func TestFiles(t *testing.T) {
	renderer, _ := markdown.New()
	e := open(t, pdf.Interpreted(), pdf.WithMarkdown(renderer))
	report, err := e.Extract(t.Context(), file(t, "testdata/report.pdf"))
	if err != nil {
		t.Fatal(err)
	}

	t.Run("text, metadata and chunks", func(t *testing.T) {
		equal(t, "title", report.Title, "Reiserichtlinie")
		equal(t, "author", report.Fields.Texts("author"), []string{"Erika Muster"})
		equal(t, "dates", len(report.Fields.Texts("published")), 1)
		equal(t, "text", strings.Contains(report.Text, "Der Urlaubsantrag geht an die Personalabteilung."), true)
		last := report.Chunks[len(report.Chunks)-1]
		equal(t, "last chunk", fmt.Sprint(last.Headings, last.Page, " ", last.Fragment), "[Anträge Sätze] 2 page=2")
		var sections string
		for _, s := range report.Sections {
			sections += fmt.Sprintf("%d %s %d #%s;", s.Level, report.Text[s.Start:s.HeadingEnd], s.Page, s.Fragment)
		}
		equal(t, "sections", sections, "0  1 #page=1;1 Anträge 1 #page=1;0  2 #page=2;2 Sätze 2 #page=2;")
	})

	t.Run("restricted files open, several at once", func(t *testing.T) {
		var workers sync.WaitGroup
		in := file(t, "testdata/restricted.pdf")
		for range 2 {
			workers.Go(func() {
				if res, err := e.Extract(t.Context(), in); err != nil || res.Text != report.Text {
					t.Errorf("%+v, %v", res, err)
				}
			})
		}
		workers.Wait()
	})

	t.Run("broken words", func(t *testing.T) {
		res, err := e.Extract(t.Context(), handmade("", "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>",
			stream("", "BT /F 12 Tf 50 700 Td (Der Urlaubs-) Tj 0 -14 Td (antrag ist da) Tj ET")))
		if err != nil || res.Text != "Der Urlaubsantrag ist da" {
			t.Errorf("%+v, %v", res, err)
		}
	})

	t.Run("forms and links", func(t *testing.T) { testAnnotations(t, e) })
	t.Run("reading order", func(t *testing.T) { testReadingOrder(t, e) })

	t.Run("reasons", func(t *testing.T) {
		for name, want := range map[string]error{"password": pdf.ErrPassword, "scan": pdf.ErrNoText} {
			if _, err := e.Extract(t.Context(), file(t, "testdata/"+name+".pdf")); !errors.Is(err, want) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		_, err := e.Extract(t.Context(), input(file(t, "testdata/report.pdf").Body[:2000]))
		says(t, err, "damaged or cut off")
	})

	t.Run("an endless page ends with the context, and costs no other file", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		if _, err := e.Extract(ctx, bomb()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if _, err := e.Extract(t.Context(), file(t, "testdata/scan.pdf")); !errors.Is(err, pdf.ErrNoText) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("closing ends what is under way", func(t *testing.T) {
		done := make(chan error)
		go func() {
			_, err := e.Extract(t.Context(), bomb())
			done <- err
		}()
		for !e.Busy() {
			runtime.Gosched()
		}
		if err := e.Close(); err != nil {
			t.Error(err)
		}
		says(t, <-done, "closed")
		_, err := e.Extract(t.Context(), bomb())
		says(t, err, "closed")
	})
}

func TestNothingStartsWithoutAPDF(t *testing.T) {
	e := open(t)
	for reason, in := range map[string]*extract.Input{
		"not a PDF":   input([]byte("<html>")),
		"size limit":  {MediaType: "application/pdf", Body: []byte("%PDF-"), Truncated: true},
		"unsupported": {MediaType: "text/html"},
	} {
		_, err := e.Extract(t.Context(), in)
		says(t, err, reason)
	}
	equal(t, "started", e.Started(), false)
}

func TestOptions(t *testing.T) {
	_, err := pdf.New(pdf.WithConcurrency(0), pdf.WithMaxMemory(256), pdf.WithCacheDir("pdf.go"))
	says(t, err, "concurrency", "memory limit", "is a file")
	renderer, _ := markdown.New()
	if open(t).Info().Revision == open(t, pdf.WithMarkdown(renderer)).Info().Revision {
		t.Error("the revision ignores Markdown")
	}
}
