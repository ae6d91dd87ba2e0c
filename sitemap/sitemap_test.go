package sitemap

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index/field"
	"github.com/spinne/spinne/internal/testenv"
)

const (
	urlsetStart = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:m="` + extensionSpace + `">`
	sample      = `<?xml version="1.0" encoding="UTF-8"?>
` + urlsetStart + `
<url>
  <loc><![CDATA[https://a.test/one?a=1&b=2]]></loc>
  <lastmod>2024-03-05T14:30:00Z</lastmod><changefreq>daily</changefreq><priority>0.8</priority>
  <m:meta key="author" aggregatable="true"><m:value><![CDATA[Jo]]></m:value>
    <m:annotated><m:value>Müller &amp; Co</m:value>
      <m:ctx-annotation metakey="role" aggregatable="true">editor</m:ctx-annotation>
      <m:ref-annotation metakey="profile">people/7</m:ref-annotation>
    </m:annotated>
  </m:meta>
  <m:acl><m:require>staff</m:require><m:deny>Müller</m:deny><m:grant>sales</m:grant></m:acl>
</url>
<url>
  <loc>https://a.test/two</loc><lastmod>2024-03-25</lastmod>
  <m:meta key="kind"><m:value><![CDATA[plan]]></m:value></m:meta>
  <m:acl><m:grant>board</m:grant></m:acl><m:acl><m:grant>legal</m:grant></m:acl>
</url>
</urlset>
`
)

func sampleEntries() []*Entry {
	return []*Entry{{
		Kind: Page, URL: "https://a.test/one?a=1&b=2", LastMod: time.Date(2024, 3, 5, 14, 30, 0, 0, time.UTC), ChangeFreq: Daily, Priority: 0.8,
		Fields: field.List{{Name: "author", Facet: true, Values: []field.Value{{Text: "Jo"}, {Text: "Müller & Co", Annotations: []field.Annotation{
			{Name: "role", Text: "editor", Facet: true}, {Name: "profile", Text: "people/7", Reference: true},
		}}}}},
		ACL: acl.ACL{{{Action: acl.Require, Principal: "staff"}, {Action: acl.Deny, Principal: "Müller"}, {Action: acl.Grant, Principal: "sales"}}},
	}, {
		Kind: Page, URL: "https://a.test/two", LastMod: time.Date(2024, 3, 25, 0, 0, 0, 0, time.UTC), LastModDateOnly: true, Priority: 0.5,
		Fields: field.List{field.New("kind", "plan")}, ACL: acl.GrantTo("board").And(acl.GrantTo("legal")),
	}}
}

func collect(t *testing.T, r io.Reader, opts Options) (entries []*Entry, last error) {
	t.Helper()
	for e, err := range Read(r, opts) {
		if last != nil || (e == nil) == (err == nil) {
			t.Fatalf("got %v, %v after the error %v", e, err, last)
		}
		if last = err; e != nil {
			entries = append(entries, e)
		}
	}
	return entries, last
}

func readString(t *testing.T, file string) ([]*Entry, error) {
	t.Helper()
	return collect(t, strings.NewReader(file), Options{URL: "https://a.test/maps/s.xml"})
}

func urlsOf(entries []*Entry) string {
	var urls []string
	for _, e := range entries {
		urls = append(urls, strings.TrimPrefix(e.URL, "https://a.test"))
	}
	return strings.Join(urls, " ")
}

func zipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s)
	w.Close()
	return b.String()
}

func TestPublicFiles(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile(testenv.Data(t, "sitemaps/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var expected map[string]struct {
		Format          string
		Pages, Sitemaps int
		First           string `json:"first_url"`
	}
	if err := json.Unmarshal(read("expected.json"), &expected); err != nil || len(expected) != 19 {
		t.Fatalf("%d files, %v", len(expected), err)
	}
	formats := map[string]Format{"urlset": XML, "sitemapindex": XML, "rss": Feed, "atom": Feed, "text": Text}
	for name, want := range expected {
		entries, err := collect(t, bytes.NewReader(read(name)), Options{})
		count := map[Kind]int{}
		for _, e := range entries {
			count[e.Kind]++
			if e.ACLErr != nil {
				t.Errorf("%s: %v", name, e.ACLErr)
			}
		}
		if err != nil || count[Page] != want.Pages || count[Child] != want.Sitemaps || entries[0].URL != want.First {
			t.Errorf("%s: %v, %v, %.100s; want %+v", name, count, err, urlsOf(entries), want)
		}
		if got := Sniff(read(name)); got != formats[want.Format] {
			t.Errorf("%s: sniffed as %v", name, got)
		}
	}
}

func TestSavedOtherwiseReadsTheSame(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	in := func(enc encoding.Encoding, s string) string {
		s, _ = enc.NewEncoder().String(s)
		return s
	}
	for name, file := range map[string]string{
		"clean":                   sample,
		"gzip twice, bytes after": zipped(zipped(sample)+"\n") + "<!-- cached -->",
		"two gzip members":        zipped(sample[:300]) + zipped(sample[300:]),
		"blank lines and BOM":     "\ufeff\r\n\n\ufeff" + sample,
		"CR":                      with("\n", "\r"),
		"UTF-16":                  in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), with("UTF-8", "UTF-16")),
		"UTF-16 without BOM":      in(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), sample),
		"Latin-1 undeclared":      in(charmap.ISO8859_1, sample),
		"Mac Roman":               in(charmap.Macintosh, with("UTF-8", "macintosh")),
		"UTF-8 called Latin-1":    with("UTF-8", "ISO-8859-1"),
		"UTF-8 called Latin-2":    with("UTF-8", "ISO-8859-2"),
		"UTF-8 called UTF-16":     with("UTF-8", "UTF-16"),
		"bare ampersands":         with("<![CDATA[", "", "]]>", "", "&amp;", "&"),
		"HTML entities":           with("ü", "&uuml;"),
		"relative URLs":           with("https://a.test/one", "../one", "https://a.test/two", " /two\n"),
		"no namespace":            with(` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"`, ""),
		"other prefix":            with("<m:", "<mes:", "</m:", "</mes:", "xmlns:m", "xmlns:mes"),
		"declared in place":       with("<m:acl>", `<acl xmlns="`+extensionSpace+`">`, "</m:acl>", "</acl>", "m:deny", "deny"),
		"stray text":              with("<url>", "oops\x0b<url>;"),
		"other spellings":         with("2024-03-05T14:30:00Z", "Tue, 5 Mar 2024 14:30 GMT", "2024-03-25", "25.03.2024", "0.8", "0,8", "daily", "Daily"),
		"notes after the end":     sample + "<br>served in < 1 s</div>",
		"two documents":           with("</url>\n<url>", "</url></urlset>"+urlsetStart+"<url>"),
	} {
		if got, err := readString(t, file); err != nil || !reflect.DeepEqual(got, sampleEntries()) {
			text, _ := json.Marshal(got)
			t.Errorf("%s: %v, %s", name, err, text)
		}
		if got := Sniff([]byte(file)); got != XML {
			t.Errorf("%s: sniffed as %v", name, got)
		}
	}
}

func TestWhichURLsAreListed(t *testing.T) {
	for file, want := range map[string]string{
		`<urlset/>`: "",
		`<urlset><url/><url><i:loc>/i</i:loc><i:image><loc>/j</loc></i:image><loc>/a?x&copy=1</loc></url></urlset>`: "/a?x&copy=1",
		`<urlset><url><loc>http://[</loc></url><url><loc>/a</loc><loc>b</loc></url></urlset>`:                       "http://[ /a /maps/b",
		`<rss><channel><link>/</link><item><title>x</title></item><item><link>/a</link></item></channel></rss>`:     "/a",
		`<feed><entry><link rel="edit" href="/e"/><link href="/a"/></entry></feed>`:                                 "/a",
		`<r:RDF xmlns="http://purl.org/rss/1.0/"><item><link>/a</link></item></r:RDF>`:                              "/a",
		"# list\r\"https://a.test/a\"\r\r/b\t2024\rthe end":                                                         "/a /b the end",
	} {
		if got, err := readString(t, file); err != nil || urlsOf(got) != want {
			t.Errorf("%s: %q, %v; want %q", file, urlsOf(got), err, want)
		}
	}
}

func TestDates(t *testing.T) {
	item := func(children string) string {
		return `<rss xmlns:a="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:t="http://purl.org/dc/terms/" xmlns:x="urn:stock">` +
			"<item><link>/</link>" + children + "</item></rss>"
	}
	atom := func(children string) string { return `<feed><entry><link href="/"/>` + children + "</entry></feed>" }
	url := func(children string) string { return "<urlset><url><loc>/</loc>" + children + "</url></urlset>" }
	written := func(date time.Time) string {
		if date.IsZero() {
			return ""
		}
		return date.Format(time.RFC3339)
	}
	const news = "<n:news><n:publication_date>2023</n:publication_date></n:news>"
	const y2023, y2024 = "2023-01-01T00:00:00Z", "2024-01-01T00:00:00Z"
	for _, c := range []struct{ file, lastMod, published string }{
		{url("<lastmod>2024-03-05T14:30+05:30</lastmod>" + news), "2024-03-05T14:30:00+05:30", y2023},
		{url(news), "", y2023},
		{item("<pubDate>2 Jan 2024 10:00 EST</pubDate>"), "", "2024-01-02T10:00:00-05:00"},
		{item("<dc:date>2023</dc:date>"), "", y2023},
		{item("<t:issued>2023</t:issued><t:modified>2024</t:modified>"), y2024, y2023},
		{item("<pubDate>2023</pubDate><a:updated>2024</a:updated>"), y2024, y2023},
		{item("<pubDate>2023</pubDate><undeclared:updated>2024</undeclared:updated>"), y2024, y2023},
		{item("<pubDate>2023</pubDate><x:updated>2024</x:updated>"), "", y2023},
		{atom("<updated>2024-03</updated><published>2023</published>"), "2024-03-01T00:00:00Z", y2023},
		{atom("<modified>2024</modified><issued>2023</issued>"), y2024, y2023},
		{atom("<published>2023</published>"), "", y2023},
		{atom("<updated>soon</updated><published>2023</published>"), "", y2023},
	} {
		got, err := readString(t, c.file)
		if err != nil {
			t.Fatalf("%s: %v", c.file, err)
		}
		e := got[0]
		if written(e.LastMod) != c.lastMod || written(e.Published) != c.published || (c.lastMod == "" && e.LastModDateOnly) {
			t.Errorf("%s: %+v", c.file, e)
		}
	}
}

func TestUnreadableValuesAreLeftOutWithAWarning(t *testing.T) {
	for _, child := range []string{
		"<lastmod>01/02/2024</lastmod>", "<priority>NaN</priority>", "<priority>8</priority>", "<changefreq>often</changefreq>",
		`<x:meta key="a"><x:value>b</x:value></x:meta>`, "<m:meta><m:value>b</m:value></m:meta>", `<m:meta key="a">b</m:meta>`,
	} {
		got, err := readString(t, urlsetStart+"<url><loc>/</loc>"+child+"</url></urlset>")
		if err != nil || len(got[0].Warnings) != 1 ||
			!reflect.DeepEqual(got[0], &Entry{Kind: Page, URL: "https://a.test/", Priority: 0.5, Warnings: got[0].Warnings}) {
			t.Errorf("%s: %+v, %v", child, got[0], err)
		}
	}
}

func TestErrors(t *testing.T) {
	badSum := []byte(zipped(sample))
	badSum[len(badSum)-6]++
	for _, c := range []struct {
		file string
		is   error
		says string
	}{
		{"", ErrEmpty, "empty"},
		{zipped("\ufeff \n"), ErrEmpty, "empty"},
		{"<!DOCTYPE html><html lang=en><p>Log in", ErrNotSitemap, "HTML page"},
		{"<Error>denied</Error>", ErrNotSitemap, "<Error>"},
		{`{"urls": []}`, ErrNotSitemap, "neither XML nor a URL"},
		{"/var/www/map.php\n" + sample, ErrNotSitemap, "markup"},
		{zipped(zipped(zipped(zipped(sample)))), ErrNotSitemap, "compressed"},
		{string(badSum), gzip.ErrChecksum, "damaged"},
		{"\n<urlset>\n<url><loc>/a</url>", errMalformed, "line 3: <loc>"},
		{"<urlset><loc>/a</loc></urlset>", errMalformed, "outside"},
		{"<urlset/><url><loc>/a</loc></url>", errMalformed, "after the end"},
		{"<urlset/> < <url><loc>/a</loc></url>", errMalformed, "line 1"},
		{"<urlset><url>" + strings.Repeat("x", maxEntryBytes), ErrTooLarge, "4 MiB"},
		{"<urlset><url>" + strings.Repeat("<a/>", maxElements+1), ErrTooLarge, "elements"},
		{"<urlset>" + strings.Repeat("<a>", maxDepth), ErrTooLarge, "levels"},
	} {
		if _, err := readString(t, c.file); !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.50q: %v; want %v and %q", c.file, err, c.is, c.says)
		}
	}
}

func TestMaxBytesCountsDecompressedBytes(t *testing.T) {
	for limit, want := range map[int]error{len(sample): nil, len(sample) - 1: ErrTooLarge} {
		if _, err := collect(t, strings.NewReader(zipped(sample)), Options{MaxBytes: int64(limit)}); !errors.Is(err, want) {
			t.Errorf("limit %d: %v, want %v", limit, err, want)
		}
	}
}

func TestCutFileYieldsOnlyWholeEntries(t *testing.T) {
	for _, file := range []string{strings.TrimSpace(sample), zipped(sample)} {
		for n := 2; n < len(file); n++ {
			got, err := readString(t, file[:n])
			whole := len(got)
			if file[0] == '<' {
				whole = strings.Count(file[:n], "</url>")
			}
			if !errors.Is(err, ErrTruncated) || !slices.EqualFunc(got, sampleEntries()[:whole], func(a, b *Entry) bool { return reflect.DeepEqual(a, b) }) {
				t.Fatalf("cut after %q: %q, %v", file[:n], urlsOf(got), err)
			}
		}
	}
}

func TestTransportErrorDropsTheHalfLine(t *testing.T) {
	lost := fmt.Errorf("connection lost: %w", io.EOF)
	got, err := collect(t, io.MultiReader(strings.NewReader("https://a.test/a\nhttps://a.test/b"), iotest.ErrReader(lost)), Options{})
	if urlsOf(got) != "/a" || !errors.Is(err, lost) || !errors.Is(err, ErrTruncated) {
		t.Errorf("%q, %v", urlsOf(got), err)
	}
}

func TestCallerMayStopEarly(t *testing.T) {
	for _, file := range []string{sample[:len(sample)-5], "https://a.test/one?a=1&b=2\nhttps://a.test/b\n<"} {
		for e := range Read(strings.NewReader(file), Options{}) {
			if e.URL != sampleEntries()[0].URL {
				t.Error(e.URL)
			}
			break
		}
	}
}

func TestSniff(t *testing.T) {
	long := strings.Repeat("https://a.test/page\n", 204) + "https://a.tes\nhttps://a.test/\n"
	for file, want := range map[string]Format{
		"": Unknown, "%PDF-1.7": Unknown, "<html>": Unknown, "<svg/>": Unknown, zipped("hello"): Unknown,
		"https://a.test/\nis a site": Unknown, "https://a.test/ is a site": Unknown, `<feed xmlns="urn:products">`: Unknown,
		"https://a.test/": Text, long: Text, zipped(long + long + long): Text,
		"<!-- x --><sitemapindex><sitem": XML, zipped("<rss>")[:25]: Feed,
	} {
		if got := Sniff([]byte(file)); got != want {
			t.Errorf("%.40q: %v, want %v", file, got, want)
		}
	}
}
