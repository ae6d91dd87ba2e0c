package extract_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spinne/spinne/extract"
)

const (
	own   = "Ask your manager two weeks before you take a holiday."
	links = `<a href=/a>Apples</a> <a href=/b>Pears</a> <a href=/c>Plums</a>`
)

// marked returns the text in one line, with its template in brackets and its own sentence as OWN.
func marked(res *extract.Result) string {
	text, end := "", 0
	for _, s := range res.Template {
		text, end = text+res.Text[end:s.Start]+"["+res.Text[s.Start:s.End]+"]", s.End
	}
	return strings.NewReplacer("\n", " ", own, "OWN", "Apples Pears Plums", "LINKS").Replace(text + res.Text[end:])
}

func TestTemplate(t *testing.T) {
	for _, c := range []struct{ name, html, want string }{
		{"none", "<h1>Leave</h1><p>OWN", "Leave OWN"},
		{"landmarks", "<header>ACME</header><nav>Menu</nav><p>OWN<aside>News</aside><footer>Imprint</footer>", "[ACME Menu] OWN [News Imprint]"},
		{"roles", "<div role=banner>ACME</div><p>OWN<div role=contentinfo>Imprint</div>", "[ACME] OWN [Imprint]"},
		{"all around main", "<div>ACME</div><main><h1>Leave</h1>OWN</main><div>Imprint</div>", "[ACME] Leave OWN [Imprint]"},
		{"but for the heading above it", "<h1><a href=/>ACME</a></h1><div><h1>Leave</h1>Slogan</div><main>OWN</main>", "[ACME] Leave [Slogan] OWN"},
		{"an empty main", "<main></main><p>OWN", "OWN"},
		{"a header with the heading", "<header><nav>Menu</nav><h1>Leave</h1></header>OWN", "[Menu] Leave OWN"},
		{"an article's header and aside", "<article><header>Leave</header>OWN<aside>A footnote</aside></article>", "Leave OWN A footnote"},
		{"names", `<div id=left-sidebar>News</div><p class=Breadcrumbs>Home<p>OWN<div class="x cookieNotice">Agree</div>`, "[News Home] OWN [Agree]"},
		{"a table's cell", `<table><tr><td class=sidebar>News<td>OWN</table>`, "[News] OWN"},
		{"names of content", `<p>OWN<div class=menu>Soup</div><div class=card-header>Why?</div><section id=footer>Footers</section><div id=cookie-objects>Jar</div><div class=has-sidebar>Text</div>`, "OWN Soup Why? Footers Jar Text"},
		{"a name that misleads", `<div class=sidebar-layout><div class=footer>Imprint</div>OWN</div>`, "[Imprint] OWN"},
		{"a name on most of the prose", `<p>OWN<div class=pagination-first>` + strings.Repeat("OWN ", 20) + "</div>", "OWN" + strings.Repeat(" OWN", 20)},
		{"answers after main", "<main>Why?</main>" + strings.Repeat("OWN ", 8) + "<footer>Imprint</footer>", "Why?" + strings.Repeat(" OWN", 8) + " [Imprint]"},
		{"a lead beside the heading", "<header><nav>Menu</nav><h1>Leave</h1>Lead</header><main>OWN</main>", "[Menu] Leave Lead OWN"},
		{"parts of the content", "<div class=content-sidebar-wrap>OWN</div><div class=card-footer>5 €</div><blockquote><footer>Jo</footer></blockquote>OWN", "OWN 5 € Jo OWN"},
		{"a table of data", "OWN<div><table><tr><th>A<tr><td>LINKS<td>LINKS</table></div>", "OWN A LINKS LINKS"},
		{"addresses and downloads", "OWN<ul><li><a href=mailto:a>A</a><li><a href=b.pdf>B</a><li><a href=c.pdf>C</a></ul>", "OWN A B C"},
		{"a menu by its links", "<div>LINKS</div><p>OWN", "[LINKS] OWN"},
		{"links in the content", "<main>OWN<div>LINKS</div><div class=related>LINKS</div></main>", "OWN LINKS [LINKS]"},
		{"links alone", "<h1>Fruit</h1><div>LINKS</div>", "Fruit LINKS"},
		{"a table of contents", "<main><ol><li><a href=#a>One</a><li><a href=#b>Two</a><li><a href=#c>Three</a></ol>OWN</main>", "[One Two Three] OWN"},
		{"a skip link and a permalink", `<main><a class=skip-link href=#c>Skip</a><h1>Leave<a href=#leave>¶</a></h1>OWN</main>`, "[Skip] Leave[¶] OWN"},
		{"a small form", `<p>OWN<form>Search <input></form>`, "OWN [Search]"},
		{"a form around the page", `<form><h1>Leave</h1>OWN</form>`, "Leave OWN"},
		{"never all of the text", "<nav>OWN", "OWN"},
	} {
		page := strings.NewReplacer("OWN", own, "LINKS", links).Replace(c.html)
		equal(t, c.name, marked(readHTML(t, page)), c.want)
		equal(t, c.name+", from a tree", marked(read(t, with(t, viaTree), "text/html", page)), c.want)
	}
}

func TestTheTemplateCanBeLeftOut(t *testing.T) {
	const page = "<nav><h2>Menu</h2>%s</nav><main><h2 id=a>Leave<a href=#a>¶</a></h2><p>" + own + "</main><footer>Imprint</footer>"
	equal(t, "sections beside a marked template", outlineOf(readHTML(t, page)), "2 Leave #a|¶\n"+own+"\nImprint")
	res := read(t, with(t, extract.Settings{DropTemplate: true}), "text/html", fmt.Sprintf(page, links))
	equal(t, "text", marked(res), "Leave OWN")
	equal(t, "sections", outlineOf(res), "2 Leave #a|"+own)
	equal(t, "links", len(res.Links), 4)
	equal(t, "what Content selects has none", marked(read(t, with(t, extract.Settings{Content: "//footer", DropTemplate: true}), "text/html", page)), "Imprint")
}

func TestListings(t *testing.T) {
	teasers := "<article><h2><a href=/a>Apples</a></h2>" + own + "</article><article><h2><a href=/b>Pears</a></h2>" + own + "</article>"
	for page, want := range map[string]bool{
		teasers + "<h1>Leave</h1>" + strings.Repeat(own, 20):   false,
		"<h1>Blog</h1>" + teasers:                              true,
		"<h1>Fruit</h1><main>" + links + links + "</main>":     true,
		"<title>Index of /</title><a href=a.txt>a</a>" + own:   true,
		"<h1>Tag: fruit</h1><a href=/a>Apples</a>" + own:       true,
		"<h1>Leave</h1>" + strings.Repeat(own, 20) + teasers:   false,
		"<nav>" + links + links + "</nav><h1>Leave</h1>" + own: false,
		"<h1><a href=/leave>Leave</a></h1>" + own:              false,
	} {
		equal(t, page, readHTML(t, page).Listing, want)
	}
}

func TestAPoorTitleGivesWayToTheHeading(t *testing.T) {
	for title, isPoor := range map[string]bool{
		"": true, "Untitled Document": true, "it:vpn_setup [Wiki]": true, "vpn [Wiki]": true, "Microsoft Word - vpn.doc": true, "ACME": true,
		"Remote access – ACME": false, "VPN setup | ACME": false, "Remote access": false, "std::vector": false, "React App": true,
	} {
		res := readHTML(t, "<title>"+title+"</title><header><h1><a href=/>ACME</a></h1></header><h1>VPN setup</h1>"+own)
		switch kept := strings.Join(res.Fields.Texts("page_title"), ""); {
		case isPoor:
			equal(t, title, []string{res.Title, kept}, []string{"VPN setup", title})
		default:
			equal(t, title, []string{res.Title, kept}, []string{title, ""})
		}
	}
	equal(t, "a heading that no snippet may show", readHTML(t, "<!--googleoff: snippet--><h1>Secret</h1>").Title, "")
}

func TestDatesFromMarkup(t *testing.T) {
	const sidebar = `<aside><time class=published datetime=2025-01-01>News</time></aside>`
	for page, want := range map[string]string{
		sidebar + own: "0001-01-01",
		sidebar + `<h1>Leave</h1><time datetime=2024-03-05>Tuesday</time>` + own:                                                                                "2024-03-05",
		`<article>` + own + `<footer><time class="dt-published" datetime=2024-03-05></time><time class=updated datetime=2024-04-06>`:                            "2024-04-06",
		`<abbr class=published title=2024-03-05T10:00:00Z>Tuesday</abbr>`:                                                                                       "2024-03-05",
		`<meta itemprop=datePublished content=2024-03-05>`:                                                                                                      "2024-03-05",
		`<meta property=article:published_time content=2024-03-05><time datetime=2020-01-01>`:                                                                   "2024-03-05",
		`<p>We began on <time datetime=1998-06-01>1 June 1998</time> in a garage.`:                                                                              "0001-01-01",
		`<article>` + strings.Repeat(own, 9) + `<footer>Posted <time datetime=2024-03-05>today</time></footer></article><time datetime=2025-01-01>Later</time>`: "2024-03-05",
		`Doors open at <time datetime=19:30>half past seven</time>`:                                                                                             "0001-01-01",
		strings.Repeat(own, 9) + `<time datetime=1969-07-20>Landing</time> <time datetime=1969-07-24>Return</time>`:                                             "0001-01-01",
	} {
		res := readHTML(t, page)
		equal(t, page, res.Date.Format(time.DateOnly), want)
		equal(t, page+" states no last change", res.Modified.IsZero(), true)
	}
	configured := with(t, extract.Settings{Fields: []extract.FieldRule{{Name: "published", XPath: "//b", Type: "date"}}})
	equal(t, "a configured field", read(t, configured, "text/html", "<b>5 March 2024</b>").Date.Format(time.DateOnly), "2024-03-05")
}

func TestShells(t *testing.T) {
	for page, want := range map[string]bool{
		`<div id=app>Loading…</div><script src=app.js></script><noscript>` + own + `</noscript>`: true,
		`<script src=app.js></script>` + own: false,
		`<div id=app></div><footer>© 2026 A company with a long name. All rights reserved.</footer><script src=a.js></script>`: true,
		`<p>Room 12, phone 4711<script src=count.js></script>`:                                                                 false,
		`<img src=a.png><script src=count.js></script>`:                                                                        false,
		`<img src=a.png><script type=application/ld+json>{}`:                                                                   false,
	} {
		equal(t, page, readHTML(t, page).Shell, want)
	}
}

func TestSoftware(t *testing.T) {
	known := []extract.Software{{Name: "other", Marks: []string{"<other>"}}, {
		Name: "wiki", Marks: []string{`<meta name=generator content="Wiki`},
		Content: []string{"#text"}, Template: []string{".stamp"}, Listing: []string{".index"},
		Facets: []extract.Facet{{Name: "category", Links: "#groups"}, {Name: "tag", Links: "rel=tag"}},
	}}
	read := func(page string) *extract.Result {
		res, err := extract.Default().Extract(t.Context(), &extract.Input{MediaType: "text/html", Body: []byte(page), Software: known})
		if err != nil {
			t.Fatal(err)
		}
		return res
	}
	const mark, body = `<meta name=generator content="Wiki 2">`, `Logo<div id=text>` + own + `<p class=stamp>Edited</div>` +
		`<div id=groups><a href=/all>All</a><ul><li><a href=/hr>HR</a></ul></div><a rel="tag x" href=/t>free</a>`
	res := read(mark + body)
	equal(t, "name", res.Software, "wiki")
	equal(t, "template", marked(res), "[Logo] OWN [Edited All HR free]")
	equal(t, "facets", fmt.Sprint(res.Fields.Texts("category"), res.Fields.Texts("tag"), res.Fields[0].Facet), "[HR] [free] true")
	equal(t, "listing", []bool{res.Listing, read(mark + "<body class=index>" + body).Listing}, []bool{false, true})
	equal(t, "without the mark", marked(read(body)), "Logo OWN Edited All HR free")
}
