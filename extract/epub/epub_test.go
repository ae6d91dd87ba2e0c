package epub_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/epub"
)

var members = map[string]string{
	"META-INF/container.xml": `<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>`,
	"OPS/book.opf": `<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>Handbook</dc:title><dc:language>en</dc:language></metadata>
		<manifest><item id="b" href="a.xhtml"/><item id="a" href="text/first%20part.xhtml"/></manifest>
		<spine><itemref idref="a"/><itemref idref="b"/><itemref idref="a"/></spine></package>`,
	"OPS/text/first part.xhtml": `<?xml version="1.0" encoding="iso-8859-1"?><html><head><title/><style>p{}</style></head>` +
		"<body><h1 id='one'>Arrival</h1><p>Caf\xe9 <a href='../a.xhtml'>next</a> <a href='https://example.com/?a&amp;b'>map</a></p></body></html>",
	"OPS/a.xhtml": `<html><head><title>Two</title><script src="a.js"/></head><body><h2>Keys</h2><![CDATA[a<b]]></body></html>`,
}

func read(t testing.TB, changed map[string]string) (*extract.Result, error) {
	all := maps.Clone(members)
	maps.Copy(all, changed)
	var body bytes.Buffer
	z := zip.NewWriter(&body)
	for name, content := range all {
		w, _ := z.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(w, content)
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return epub.New(epub.Config{}).Extract(t.Context(), &extract.Input{MediaType: "application/epub+zip", Body: body.Bytes()})
}

func TestBook(t *testing.T) {
	res, err := read(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%s %s %q %v %v", res.Title, res.Language, res.Text, res.Sections, res.Links)
	if want := `Handbook en "Arrival\nCafé next map\nKeys\na<b" [{0 7 1  0} {23 27 2  0}] [{https://example.com/?a&b map false}]`; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for want, changed := range map[string]map[string]string{
		"DRM":                 {"META-INF/encryption.xml": `<encryption><EncryptedData><CipherData><CipherReference URI="OPS/a.xhtml"/></CipherData></EncryptedData></encryption>`},
		"no chapters":         {"OPS/book.opf": "<package/>"},
		"no member":           {"OPS/book.opf": strings.Replace(members["OPS/book.opf"], "a.xhtml", "lost.xhtml", 1)},
		"more than the limit": {"OPS/book.opf": strings.Repeat(" ", 5<<20)},
	} {
		if _, err := read(t, changed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// No chapter can hide the next.
func FuzzChapter(f *testing.F) {
	for _, seed := range []string{members["OPS/a.xhtml"], "<script>", "<template><svg><textarea>", "<!--", "<a href='"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, chapter string) {
		res, err := read(t, map[string]string{"OPS/text/first part.xhtml": chapter})
		if err != nil || !strings.HasSuffix(res.Text, "Keys\na<b") {
			t.Fatalf("got %+v, %v", res, err)
		}
	})
}
