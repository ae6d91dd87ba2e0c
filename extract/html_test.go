package extract_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/spinne/spinne/extract"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const pageURL = "https://example.com/docs/page.html"

func read(t testing.TB, e extract.Extractor, mediaType, body string) *extract.Result {
	t.Helper()
	res, err := e.Extract(t.Context(), &extract.Input{URL: pageURL, MediaType: mediaType, Body: []byte(body)})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func readHTML(t testing.TB, body string) *extract.Result {
	t.Helper()
	return read(t, extract.Default(), "text/html", body)
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

var textCases = []struct{ name, html, text string }{
	{"blocks are apart", "<h1>One</h1><p>two<p>three<br>four<ul><li>a<li>b</ul>", "One\ntwo\nthree\nfour\na\nb"},
	{"cells are apart", "<table><tr><td>a<td>b</table>", "a\nb"},
	{"inline words are whole", "<p>Ur<b>laubs</b><wbr>an&shy;<!-- x -->trag", "Urlaubsantrag"},
	{"white space collapses", "<p> a \r\n\t b&nbsp;&nbsp;c </p>", "a b c"},
	{"code keeps its lines", "<pre>a  b\r\n\r\n  c</pre>d\ne", "a b\nc\nd e"},
	{"references", "&lt;&auml;&#x20AC;&#150;&amp &bogus; AT&T", "<ä€–& &bogus; AT&T"},
	{"not shown", "<title>t</title>a<script>if(a<b)'</p>'</script><style>p{}</style><template>x<template>y</template>z</template>b<iframe>c</iframe>", "ab"},
	{"labels of a drawing are apart", "<svg><text>one</text><text>t<tspan>wo</tspan></text></svg>", "one two"},
	{"shadow root", "<div><template shadowrootmode=open>shown</template></div>", "shown"},
	{"noscript", "<body><noscript><p>Plain <b>page</b></p></noscript>", "Plain page"},
	{"svg", "a<svg><title/><title>tip</title><style/><text><![CDATA[b]]></text></svg>c", "a b c"},
	{"controls", "<button>OK</button><button>Cancel</button>a\x00b\x07c", "OK Cancel ab c"},
	{"flex", `<div style="color:red; Display : flex"><span>pricing</span><span>car<b>eers</b></span>rest</div>`, "pricing careers rest"},
	{"blocks by style", `a1<span style="display:block">b</span> one<i class="x d-block">two</i> three<i hidden>four</i>`, "a1 b one two three four"},
	{"style sheet", "<style>/* { */ @media screen{.tabs{display:grid}} .tags>i,b:after{display:inline-block}</style>" +
		"<p class=tabs><i>one</i><i>two</i><p class=tags><i>three</i><i>four</i><p><i>who</i><b>le</b>", "one two\nthree four\nwhole"},
	{"neighbouring links", "<a href=a>pricing</a><a href=b>careers</a> <a href=c>Ver</a><a href=c>trag</a>", "pricing careers Vertrag"},
	{"neighbouring words", "<i class=a>Men&uuml;</i><i class=a>&Uuml;ber</i> <i class=a>Ver</i><i class=b>trag</i> <del>old</del><ins>new</ins>", "Menü Über Vertrag old new"},
	{"plain neighbours", `<span>Power</span><span>Point</span> <span style="margin-right:4px">one</span>two`, "PowerPoint one two"},
	{"placeholder", `<input type=search placeholder=Find><input value=typed placeholder=unseen>`, "Find typed"},
	{"highlighted code", `<pre><span style="display:flex"><span><span class=a>get</span><span class=b>Value</span></span></span></pre>`, "getValue"},
	{"initials", `<span style="float:left">O</span>nce <b>Java</b>Script`, "Once JavaScript"},
	{"footnotes", "parking<sup>1</sup> fee<sup><a href=#a>a</a></sup> <sup>2</sup>See 10<sup>3</sup>", "parking 1 fee a 2 See 10 3"},
	{"raised and lowered parts of words", "1<sup>st</sup> m<sup>2</sup> H<sub>2</sub>O", "1st m2 H2O"},
	{"readings", "<p><ruby>電<rp>(<rt>でん<rp>)</rp>車<rt>しゃ</ruby>に<ruby>乗<rt>の</rt></ruby>る<p>b", "電車に乗る\nでんしゃ の\nb"},
	{"labels", `a<img alt="Plan &amp; map">b<input type=submit value=Send><input type=hidden value=x><input type=password value=y>`, "a Plan & map b Send"},
	{"labels off", `a<!--googleoff: index--><img alt=b><input value=c>`, "a"},
	{"open title of a drawing", "<svg><title>Icon</svg><p>Text", "Text"},
	{"open drawing", "<div><svg><style>a{}</div>one<svg><g><p>two<script>'<p>'</script>", "one\ntwo"},
	{"drawing after many open tags", strings.Repeat("<font>", 300) + "<svg><title/></svg>a", "a"},
	{"open code", "<div><pre>a\nb</div>c\nd", "a\nb\nc d"},
	{"stray end tags", "<p>Ver</div></td></h2></button>trag</p>a</p>b", "Vertrag\na\nb"},
	{"end tag outside the cell", "<div><table><tr><td>Ver</div>trag</table></div>", "Vertrag"},
	{"cut in a tag", "<p>text<a href='/x", "text"},
	{"index off", "a<!--googleoff: index--><p>b</p><p>c<!--googleon: index-->d</p>", "a\nd"},
	{"off in any spelling", "a<!-- GoogleOff : ALL -->b<!--\ngoogleon:all\n-->c", "a c"},
	{"off to the end", "a<div><!--googleoff: index-->b</div>c<!--googleon: snippet-->d", "a"},
	{"off in a table", "<table><!--googleoff: all-->stray<tr><td>b<!--googleon: all--></table>c", "c"},
	{"other comments", "a<!-- google_ad_section_start --><!-- googleoff is not used here --> b", "a b"},
}

func TestVisibleText(t *testing.T) {
	for _, c := range textCases {
		equal(t, c.name, readHTML(t, c.html).Text, c.text)
	}
}

func TestXHTMLClosesEmptyElements(t *testing.T) {
	res := read(t, extract.Default(), "application/xhtml+xml",
		`<html xml:lang="de"><head><script src="a.js"/><title>T</title></head><body><a href="x"/>a <![CDATA[<b>]]></body></html>`)
	equal(t, "result", []string{res.Title, res.Text, res.Language, res.Links[0].Text}, []string{"T", "a <b>", "de", ""})
}

func TestLinks(t *testing.T) {
	res := readHTML(t, `<base target=x><base href=" /root/ "><base href=/second/>
		<A HREF=" a.html?x=1&amp;y=2&copy=3 ">The <b>first</b><br>link</A> outside
		<a name=anchor>none</a> <a href=b rel="external NoFollow">b<a href="">self</a>
		<map><area href=c alt="Map"></map><iframe src=d></iframe><frame src=e>
		<template><a href=hidden></a></template><script>"<a href=script>"</script><!-- <a href=comment> -->
		<noscript><a href=f><img src=i></a></noscript><noframes><a href=g>g</a></noframes>
		<embed src=h><object data=i></object><link rel="Next" href=j><link rel=stylesheet href=style>
		<svg><title>Icon</svg><a href=k><img alt=Logo></a><svg><a xlink:href=l></a></svg>`)
	equal(t, "base", res.Base, "/root/")
	equal(t, "links", res.Links, []extract.Link{
		{Href: "a.html?x=1&y=2&copy=3", Text: "The first link"}, {Href: "b", Text: "b", NoFollow: true},
		{Text: "self"}, {Href: "c", Text: "Map"}, {Href: "d"}, {Href: "e"}, {Href: "f"}, {Href: "g", Text: "g"},
		{Href: "h"}, {Href: "i"}, {Href: "j"}, {Href: "k", Text: "Logo"}, {Href: "l"},
	})
}

func TestMaxLinks(t *testing.T) {
	for limit, want := range map[int]int{0: 3, 2: 2, 3: 3} {
		in := &extract.Input{MediaType: "text/html", Body: []byte("<a href=1>a</a><a href=2>b</a><a href=3>c</a>"), MaxLinks: limit}
		res, err := extract.Default().Extract(t.Context(), in)
		if err != nil || len(res.Links) != want || res.LinksTruncated != (want < 3) || res.Text != "a b c" || res.Links[1].Text != "b" {
			t.Errorf("limit %d: %+v, %v", limit, res, err)
		}
	}
}

func hiddenFromSnippets(res *extract.Result) (parts []string) {
	for _, s := range res.NoSnippet {
		parts = append(parts, res.Text[s.Start:s.End])
	}
	return parts
}

func TestGoogleOffSwitchesAreIndependent(t *testing.T) {
	res := readHTML(t, `<!--googleoff: index--><a href=1>one</a><!--googleon: index-->
		<!--googleoff: anchor--><a href=2>two</a><!--googleon: anchor-->
		<!--googleoff: snippet--><a href=3>three</a><p>more</p><!--googleon: snippet--> shown
		<!--googleoff: all--><a href=4>four</a><!--googleon: index-->five`)
	equal(t, "text", res.Text, "two three\nmore\nshown five")
	equal(t, "no snippet", hiddenFromSnippets(res), []string{"three\nmore", "five"})
	equal(t, "links", res.Links, []extract.Link{{Href: "1", Text: "one"}, {Href: "2"}, {Href: "3", Text: "three"}, {Href: "4"}})
}

func TestHead(t *testing.T) {
	res := readHTML(t, `<!DOCTYPE html><HTML LANG=" de_at "><TITLE> Tom &amp;
		Jerry </TITLE><META NAME=" Robots " CONTENT="NOINDEX"><meta name=Description content="About  it">
		<meta name=keywords content="a, b c,,a"><meta http-equiv=Last-Modified content="Tue, 05 Mar 2024 10:00:00 GMT">
		<body><svg><title>icon</title></svg><title>second</title>`)
	equal(t, "title", res.Title, "Tom & Jerry")
	equal(t, "language", res.Language, "de-AT")
	equal(t, "meta", res.Meta[0], extract.Meta{Name: "robots", Content: "NOINDEX"})
	equal(t, "description", res.Fields.Texts("description"), []string{"About it"})
	equal(t, "keywords", res.Fields.Texts("keywords"), []string{"a", "b c"})
	equal(t, "modified", res.Modified.UTC(), time.Date(2024, 3, 5, 10, 0, 0, 0, time.UTC))

	equal(t, "language from meta", readHTML(t, `<html lang="{{lang}}"><meta http-equiv=content-language content="fr, en">`).Language, "fr")
}

func TestCanonicalComesFromTheHeadOnly(t *testing.T) {
	const link = `<link rel="Canonical" href=" /c ">`
	for before, want := range map[string]string{
		"":                                 "/c",
		"<head></head>":                    "/c",
		"<noscript><img src=x></noscript>": "/c",
		"<link rel=canonical href=/first>": "/first",
		"<body>":                           "",
		"<head><div>":                      "",
		"text":                             "",
		"<template>":                       "",
	} {
		equal(t, before, readHTML(t, before+link).Canonical, want)
	}
}

func TestRefresh(t *testing.T) {
	for content, want := range map[string]*extract.Refresh{
		"0; url=/next":         {Href: "/next"},
		" 5 , URL = '/a b' x":  {Href: "/a b", Delay: 5 * time.Second},
		"1.9 /next":            {Href: "/next", Delay: time.Second},
		".5;urlaub.html":       {Href: "urlaub.html"},
		"0;url=/x?a=1&amp;b=2": {Href: "/x?a=1&b=2"},
		"30":                   nil,
		"0; url=":              nil,
		"url=/next":            nil,
		"5x; url=/next":        nil,
	} {
		equal(t, content, readHTML(t, `<meta http-equiv=REFRESH content="`+content+`">`).Refresh, want)
	}
	const refresh = `<meta http-equiv=refresh content="0;/x">`
	equal(t, "in noscript", readHTML(t, "<noscript>"+refresh+"</noscript>").Refresh, nil)
	equal(t, "after a reload", readHTML(t, "<meta http-equiv=refresh content=9>"+refresh).Refresh, nil)
}

func TestOpenGraphAndJSONLD(t *testing.T) {
	res := readHTML(t, `<script type="application/ld+json">{broken</script>
		<script type="application/ld+json">/*<![CDATA[*/ {"@graph": [
			{"@type": "WebSite", "name": "Site", "description": "Of the site"},
			{"@type": "Person", "@id": "#ann", "name": "Ann"},
			{"@type": ["NewsArticle"], "headline": "Cats &amp; dogs", "description": {"@value": "Two
			lines"}, "author": [{"@id": "#ann"}, "Bob", 7], "datePublished": "2020-01-01", "dateModified": "2024-03-05T10:00:00Z"}
		]} /*]]>*/</script>
		<meta property=og:title content="Pets"><meta property=og:description content="Short">
		<meta property=article:published_time content="2023-01-02T03:04:05Z"><meta property=article:modified_time content="soon">`)
	equal(t, "title", res.Title, "Pets")
	for name, want := range map[string][]string{
		"title":       {"Pets", "Cats & dogs"},
		"description": {"Short", "Two lines"},
		"author":      {"Ann", "Bob"},
		"published":   {"2023-01-02T03:04:05Z"},
		"modified":    {"2024-03-05T10:00:00Z"},
	} {
		equal(t, name, res.Fields.Texts(name), want)
	}
}

func TestPlainText(t *testing.T) {
	equal(t, "text", read(t, extract.Default(), "text/plain", "Gr\xfc\xdfe  <b>\r\n\r\n&amp;\r").Text, "Grüße <b>\n&amp;")
}

func TestResultSharesNothingWithTheBodyOrTheNextPage(t *testing.T) {
	const page = "<title>T</title><meta name=a content=b><!--googleoff: snippet--><pre><a href=x>text<template>"
	e, body := extract.Default(), []byte(page)
	res, err := e.Extract(t.Context(), &extract.Input{MediaType: "text/html", Body: body})
	if err != nil {
		t.Fatal(err)
	}
	clear(body)
	const other = "one\ntwo<a href=y>z</a>"
	equal(t, "next page", read(t, e, "text/html", other), readHTML(t, other))
	equal(t, "first page", res, readHTML(t, page))
}

func TestAbsurdNestingKeepsTextAndLinks(t *testing.T) {
	res := readHTML(t, strings.Repeat("<div><b>", 100_000)+"<a href=deep>bottom")
	equal(t, "result", []string{res.Text, res.Links[0].Href}, []string{"bottom", "deep"})
}

// expiring is a context that is done from the nth look at it.
type expiring struct {
	context.Context
	n int
}

func (c *expiring) Err() error {
	if c.n--; c.n < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestStopsInTheMiddleOfAPage(t *testing.T) {
	in := &extract.Input{MediaType: "text/html", Body: slices.Repeat([]byte("<p>x"), 10_000)}
	if _, err := extract.Default().Extract(&expiring{t.Context(), 3}, in); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
