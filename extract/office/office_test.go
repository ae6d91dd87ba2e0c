package office_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/markdown"
	"github.com/spinne/spinne/extract/office"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func load(t testing.TB, name string) []byte {
	t.Helper()
	body, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

// read calls every file a docx: the content must decide.
func read(ctx context.Context, body []byte, options ...office.Option) (*extract.Result, error) {
	renderer, _ := markdown.New()
	e, err := office.New(append(options, office.WithMarkdown(renderer))...)
	if err != nil {
		return nil, err
	}
	return e.Extract(ctx, &extract.Input{MediaType: extract.TypeByExtension("docx"), Body: body})
}

func mustRead(t *testing.T, body []byte) *extract.Result {
	t.Helper()
	res, err := read(t.Context(), body)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

// edit returns a test file with one part changed.
func edit(t testing.TB, name, part string, change func(string) string) []byte {
	t.Helper()
	body := load(t, name)
	from, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	to := zip.NewWriter(&out)
	for _, f := range from.File {
		if f.Name != part {
			_ = to.Copy(f)
			continue
		}
		r, _ := f.Open()
		content, _ := io.ReadAll(r)
		w, _ := to.CreateHeader(&zip.FileHeader{Name: part})
		_, _ = io.WriteString(w, change(string(content)))
	}
	if err := to.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func becomes(content string) func(string) string { return func(string) string { return content } }

func TestTextDocuments(t *testing.T) {
	for _, name := range []string{"pandoc.docx", "pandoc.odt", "libreoffice.docx", "libreoffice.odt"} {
		res := mustRead(t, load(t, name))
		equal(t, name, []string{res.Title, res.Language, res.Fields.Texts("author")[0]}, []string{"Reiserichtlinie", "de-AT", "Erika Muster"})
		equal(t, name+" is dated", res.Modified.IsZero(), false)
		equal(t, name, res.Links, []extract.Link{{Href: "https://example.com/hr", Text: "Personalabteilung"}})
		for _, want := range []string{
			"# Anträge\n\nDer Urlaubsantrag geht an die [Personalabteilung](https://example.com/hr).\n\n- Bahn\n  \n  1. buchen\n  2. abrechnen\n- ",
			"## Sätze\n\n| Land | Tag | Nacht |\n|---|---|---|\n| Polen |  | 60 |\n| Italien | 40 | 40 |\n\nSpätestens zwei Wochen vorher.",
		} {
			if !strings.Contains(res.Markdown, want) {
				t.Errorf("%s: %q lacks %q", name, res.Markdown, want)
			}
		}
		equal(t, name, res.Chunks[2].Headings, []string{"Anträge", "Sätze"})
		if strings.HasPrefix(name, "libreoffice") {
			for word, want := range map[string]int{"Kopfzeile": 1, "Fußzeile": 1, "Textkasten": 1, "Gestrichenes": 0} {
				equal(t, name+": "+word, strings.Count(res.Text, word), want)
			}
		}
	}
}

func TestPresentations(t *testing.T) {
	for _, name := range []string{"pandoc.pptx", "libreoffice.pptx", "libreoffice.odp"} {
		var got []string
		for _, c := range mustRead(t, load(t, name)).Chunks {
			got = append(got, fmt.Sprint(c.Page, c.Headings, c.Text))
		}
		equal(t, name, got, []string{
			"1 [Ziele]# Ziele\n\nMehr [Umsatz](https://example.com/plan)\n\nZahlen noch vertraulich.",
			"2 [Termine]# Termine\n\n| Was | Wann |\n|---|---|\n| Start | Mai |",
		})
	}
}

func TestSpreadsheets(t *testing.T) {
	for _, name := range []string{"libreoffice.xlsx", "libreoffice.ods"} {
		equal(t, name, mustRead(t, load(t, name)).Markdown,
			"# Kosten\n\n| Posten | Q1 | Q2 | Fällig |\n|---|---|---|---|\n| Miete | 7 | 7 | 2024-03-05 |\n| Büro |  | 21 |  |\n\n# Fern\n\nweit unten")
	}
}

func TestSections(t *testing.T) {
	for want, names := range map[string][]string{
		"1 Reiserichtlinie 0;1 Anträge 0;2 Sätze 0;1  0;": {"libreoffice.docx", "libreoffice.odt"},
		"1 Ziele 1;1 Termine 2;":                          {"pandoc.pptx", "libreoffice.odp"},
		"1 Kosten 0;1 Fern 0;":                            {"libreoffice.xlsx", "libreoffice.ods"},
	} {
		for _, name := range names {
			res, got := mustRead(t, load(t, name)), ""
			for _, s := range res.Sections {
				got += fmt.Sprintf("%d %s %d;", s.Level, res.Text[s.Start:s.HeadingEnd], s.Page)
			}
			equal(t, name, got, want)
		}
	}
}

func TestTheTypeIsDetectedFromTheContent(t *testing.T) {
	for _, name := range []string{"pandoc.docx", "pandoc.odt", "pandoc.pptx", "libreoffice.docx", "libreoffice.xlsx", "libreoffice.pptx", "libreoffice.ods", "libreoffice.odp"} {
		_, ext, _ := strings.Cut(name, ".")
		equal(t, name, extract.Detect("text/html", "https://example.com/get", load(t, name)), extract.TypeByExtension(ext))
	}
}

func TestPartsInOtherEncodings(t *testing.T) {
	want := mustRead(t, load(t, "pandoc.docx")).Text
	for name, change := range map[string]func(string) string{
		"byte order mark": func(xml string) string { return "\uFEFF" + xml },
		"UTF-16": func(xml string) string {
			xml, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(xml, "UTF-8", "UTF-16", 1))
			return xml
		},
	} {
		equal(t, name, mustRead(t, edit(t, "pandoc.docx", "word/document.xml", change)).Text, want)
	}
}

func TestBadFilesGetAReason(t *testing.T) {
	docx := load(t, "pandoc.docx")
	half := func(xml string) string { return xml[:len(xml)/2] }
	for _, c := range []struct {
		reason  string
		body    []byte
		options []office.Option
	}{
		{"password-protected", load(t, "password.docx"), nil},
		{"password-protected", load(t, "password.odt"), nil},
		{"Office 97-2003", []byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), nil},
		{"cut off", docx[:len(docx)/2], nil},
		{"not an Office file", nil, nil},
		{"holds no text document", edit(t, "pandoc.docx", "_rels/.rels", becomes("<Relationships/>")), nil},
		{`damaged: "word/document.xml"`, edit(t, "pandoc.docx", "word/document.xml", half), nil},
		{`damaged: "xl/worksheets/sheet1.xml"`, edit(t, "libreoffice.xlsx", "xl/worksheets/sheet1.xml", half), nil},
		{"elements deep", edit(t, "pandoc.odt", "content.xml", becomes(strings.Repeat("<p>", 100_000))), nil},
		{"longer than 8 MB", edit(t, "pandoc.odt", "content.xml", becomes("<p>"+strings.Repeat("x", 9<<20))), nil},
		{"limit of 3", docx, []office.Option{office.WithMaxMembers(3)}},
		{"limit of 1000 bytes", docx, []office.Option{office.WithMaxUnpacked(1000)}},
		{"so often", edit(t, "pandoc.pptx", "ppt/presentation.xml", func(xml string) string {
			return strings.Replace(xml, "<p:sldIdLst>", "<p:sldIdLst>"+strings.Repeat(`<p:sldId r:id="rId2"/>`, 1000), 1)
		}), []office.Option{office.WithMaxUnpacked(300_000)}},
		{"member limit is 0, but must be positive\noffice: the limit on unpacked", docx, []office.Option{office.WithMaxMembers(0), office.WithMaxUnpacked(-1)}},
	} {
		if _, err := read(t.Context(), c.body, c.options...); !strings.Contains(fmt.Sprint(err), c.reason) {
			t.Errorf("got %v, want %q", err, c.reason)
		}
	}
}

func TestRepeatsAreBounded(t *testing.T) {
	res := mustRead(t, edit(t, "libreoffice.ods", "content.xml", becomes(`<d><body><spreadsheet><table><table-row number-rows-repeated="1000000">
		<table-cell number-columns-repeated="16000"/><table-cell><p>x</p></table-cell></table-row></table></spreadsheet></body></d>`)))
	equal(t, "cells", strings.Count(res.Text, "x"), 200)
}

func TestStopsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, load(t, "libreoffice.xlsx")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzParts changes the XML within a sound container, which random bytes would
// not get past.
func FuzzParts(f *testing.F) {
	parts := [][2]string{
		{"libreoffice.docx", "word/document.xml"}, {"pandoc.docx", "word/numbering.xml"}, {"pandoc.pptx", "ppt/slides/slide2.xml"},
		{"libreoffice.xlsx", "xl/worksheets/sheet1.xml"}, {"pandoc.odt", "content.xml"}, {"libreoffice.ods", "content.xml"},
	}
	for i, p := range parts {
		edit(f, p[0], p[1], func(xml string) string {
			f.Add(uint8(i), xml)
			return xml
		})
	}
	f.Fuzz(func(t *testing.T, i uint8, xml string) {
		p := parts[int(i)%len(parts)]
		check(t, edit(t, p[0], p[1], becomes(xml)))
	})
}

func FuzzContainer(f *testing.F) {
	f.Add(load(f, "libreoffice.docx"))
	f.Add(load(f, "libreoffice.xlsx"))
	f.Fuzz(check)
}

func check(t *testing.T, body []byte) {
	if res, err := read(t.Context(), body); err == nil && !utf8.ValidString(res.Title+res.Text+res.Markdown) {
		t.Errorf("%q is not UTF-8", res.Text)
	}
}
