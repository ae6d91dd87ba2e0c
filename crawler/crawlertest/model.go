package crawlertest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler"
)

// A model is a random site with the settings of its source.
type model struct {
	rng   *rand.Rand
	pages []modelPage // the first is the start page
	clock time.Time   // rises with each edit, so that validators are truthful

	mode                                   crawler.Mode
	depth, queues, workers                 int
	canonical, sitemaps, acls, discovered  bool
	passOn, rules, byDefault, excludeDraft bool
	excluded, followOnly                   int // a page each; 0 is none
}

type pageKind string

const (
	plain       pageKind = "plain"
	missing     pageKind = "missing"
	redirecting pageKind = "redirect"
	refreshing  pageKind = "refresh"
	noIndex     pageKind = "noindex"
	noFollow    pageKind = "nofollow"
	denied      pageKind = "denied"
	image       pageKind = "image"
)

type modelPage struct {
	kind              pageKind
	text              int
	links             []int // negative: nofollow
	target, canonical int   // canonical 0 is none
	validators        int   // 0 ETag, 1 Last-Modified, 2 neither
	modified          time.Time
	disallowed        bool
	// entries are the page's in the two children of the configured sitemap, and
	// in the one that robots.txt names.
	entries [3]modelEntry
}

type modelEntry struct {
	listed, dated bool
	grant, state  string
}

var modelReaders = []acl.Principal{"red", "green", "blue"}

const modelOrigin = "https://one.example"

func newModel(rng *rand.Rand) *model {
	m := &model{rng: rng, clock: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), pages: make([]modelPage, 6+rng.IntN(10))}
	m.mode, m.depth, m.queues, m.workers = crawler.ModeLinks, pick(m, 2, 3, 250, 250), pick(m, 1, 1, 3), pick(m, 1, 4, 16)
	m.canonical, m.sitemaps = m.chance(2), m.chance(2)
	if m.sitemaps {
		m.mode = pick(m, crawler.ModeLinks, crawler.ModeSitemap)
		m.acls, m.discovered, m.passOn, m.excludeDraft = !m.chance(4), m.chance(3), m.chance(2), m.chance(4)
	}
	m.reconfigure()
	for i := range m.pages {
		m.pages[i].validators = rng.IntN(3)
		m.renew(i)
		for e := range m.pages[i].entries {
			m.relist(i, e)
		}
	}
	return m
}

// String has a line for each page, and one for the settings.
func (m *model) String() string {
	var text strings.Builder
	for i, p := range m.pages {
		fmt.Fprintf(&text, "p%d %s links:%v target:%d canonical:%d validators:%d disallowed:%v entries:%v\n",
			i, p.kind, p.links, p.target, p.canonical, p.validators, p.disallowed, p.entries)
	}
	settings := *m
	settings.rng, settings.pages = nil, nil
	return fmt.Sprintf("%s%+v", &text, settings)
}

func pick[T any](m *model, choices ...T) T { return choices[m.rng.IntN(len(choices))] }

func (m *model) chance(oneIn int) bool { return m.rng.IntN(oneIn) == 0 }

// other returns any page but the start page.
func (m *model) other() int { return 1 + m.rng.IntN(len(m.pages)-1) }

func (m *model) reconfigure() {
	m.rules, m.byDefault = m.chance(3), m.chance(3)
	m.excluded, m.followOnly = pick(m, 0, m.other()), pick(m, 0, m.other())
}

func (m *model) touch(i int) *modelPage {
	m.clock = m.clock.Add(time.Minute)
	m.pages[i].modified = m.clock
	return &m.pages[i]
}

func (m *model) renew(i int) {
	p := m.touch(i)
	p.kind = pick(m, plain, plain, plain, plain, plain, plain, plain, missing, redirecting, redirecting, refreshing, noIndex, noFollow, denied, image)
	p.text, p.target, p.canonical = m.rng.Int(), m.rng.IntN(len(m.pages)), pick(m, 0, 0, m.other())
	if i == 0 {
		p.kind, p.canonical = plain, 0
	}
	m.relink(i)
}

func (m *model) relink(i int) {
	p := m.touch(i)
	p.links = nil
	for range 1 + m.rng.IntN(4) {
		p.links = append(p.links, m.other()*pick(m, 1, 1, 1, 1, -1))
	}
}

func (m *model) relist(i, file int) {
	e := modelEntry{listed: m.chance(2), dated: m.chance(2), state: pick(m, "", "draft", "final")}
	if m.acls {
		e.grant = string(pick(m, append(modelReaders, "", acl.Everyone)...))
	}
	// Sitemaps that have once carried an ACL count as doing so for ever, which a
	// first crawl could not know.
	if i == 0 && file == 0 {
		e.listed, e.state = true, ""
		if m.acls {
			e.grant = "red"
		}
	}
	m.pages[i].entries[file] = e
}

// edit makes one random change.
func (m *model) edit() {
	switch i := m.rng.IntN(len(m.pages)); m.rng.IntN(8) {
	case 0:
		m.touch(i).text++
	case 1, 2:
		m.relink(i)
	case 3, 4:
		m.renew(i)
	case 5:
		m.pages[m.other()].disallowed = m.chance(2)
	default:
		m.relist(i, m.rng.IntN(3))
	}
}

// url puts every fifth page on a second host.
func (m *model) url(i int) string {
	if i%5 == 4 {
		return fmt.Sprintf("https://two.example/p%d", i)
	}
	return fmt.Sprintf("%s/p%d", modelOrigin, i)
}

// anchor is a page that the start page always links to, so that it never looks
// like a maintenance page.
const anchor = modelOrigin + "/anchor"

var modelSitemaps = []string{"/a.xml", "/b.xml", "https://two.example/found.xml"}

// publish makes a site of the model.
func (m *model) publish(site *Site) {
	site.Set(anchor, HTML("anchor", "always here"))
	robots := "User-agent: *\n"
	for i, p := range m.pages {
		site.Set(m.url(i), m.render(i))
		if p.disallowed {
			robots += fmt.Sprintf("Disallow: /p%d$\n", i)
		}
	}
	site.Set("https://two.example/robots.txt", File("text/plain", robots))
	if m.discovered {
		robots += "Sitemap: " + modelSitemaps[2] + "\n"
	}
	site.Set("/robots.txt", File("text/plain", robots))
	site.Set("/sitemap.xml", File("application/xml",
		`<sitemapindex><sitemap><loc>/a.xml</loc></sitemap><sitemap><loc>/b.xml</loc></sitemap></sitemapindex>`))
	for file, url := range modelSitemaps {
		site.Set(url, File("application/xml", m.sitemap(file)))
	}
}

func (m *model) render(i int) Page {
	p := m.pages[i]
	page := HTML(fmt.Sprint("page ", i), fmt.Sprint("text ", p.text))
	if i == 0 {
		page = HTML("start", fmt.Sprint("text ", p.text), anchor)
	}
	for _, to := range p.links {
		rel := map[bool]string{true: "nofollow"}[to < 0]
		link := fmt.Sprintf(`<a rel="%s" href="%s"></a>`, rel, m.url(max(to, -to)))
		page.Body = strings.Replace(page.Body, "</body>", link+"</body>", 1)
	}
	if p.canonical != 0 {
		page = page.WithHead(`<link rel="canonical" href="` + m.url(p.canonical) + `">`)
	}
	switch p.kind {
	case missing:
		return Page{Status: http.StatusNotFound}
	case denied:
		return Page{Status: http.StatusForbidden}
	case redirecting:
		return Redirect(m.url(p.target))
	case refreshing:
		page = page.WithHead(`<meta http-equiv="refresh" content="0; url=` + m.url(p.target) + `">`)
	case noIndex:
		page = page.WithHead(`<meta name="robots" content="noindex">`)
	case noFollow:
		page = page.WithHeader("X-Robots-Tag", "nofollow")
	case image:
		page = File("image/gif", "GIF89a")
	}
	if page.NoETag = p.validators > 0; p.validators == 1 {
		page.Modified = p.modified
	}
	return page
}

func (m *model) sitemap(file int) string {
	var xml strings.Builder
	xml.WriteString(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:m="tag:mindbreeze.com,2008:/indexing/interface">`)
	for i, p := range m.pages {
		e := p.entries[file]
		if !e.listed {
			continue
		}
		fmt.Fprintf(&xml, "<url><loc>%s</loc>", m.url(i))
		if e.dated {
			fmt.Fprintf(&xml, "<lastmod>%s</lastmod>", p.modified.Format(time.RFC3339))
		}
		if e.state != "" {
			fmt.Fprintf(&xml, `<m:meta key="state"><m:value>%s</m:value></m:meta>`, e.state)
		}
		if e.grant != "" {
			fmt.Fprintf(&xml, "<m:acl><m:grant>%s</m:grant></m:acl>", e.grant)
		}
		xml.WriteString("</url>")
	}
	return xml.String() + "</urlset>"
}

// options returns the settings of the model's source.
func (m *model) options(site *Site, mode crawler.Mode) []crawler.Option {
	scope := crawler.Scope{
		Include:    []string{`https://(one|two)\.example/.*`},
		Exclude:    []string{fmt.Sprintf(`.*/p%d`, cmp.Or(m.excluded, -1))},
		FollowOnly: []string{fmt.Sprintf(`.*/p%d`, cmp.Or(m.followOnly, -1))},
	}
	if m.excludeDraft {
		scope.ExcludeMetadata = []crawler.MetadataCondition{{Name: "state", Pattern: "draft"}}
	}
	var access crawler.Access
	if m.rules {
		access.Rules = []acl.Rule{
			{Action: acl.Grant, Principal: "green", Pattern: `.*[13]`},
			{Action: acl.Grant, Principal: "blue", Field: "state", Pattern: "final"},
		}
	}
	if m.byDefault {
		access.Default = []acl.Principal{"blue"}
	}
	options := []crawler.Option{
		crawler.WithTransport(site), crawler.WithMode(mode), crawler.WithScope(scope), crawler.WithAccess(access),
		crawler.WithPace(crawler.Pace{Workers: m.workers, PerHost: 4, Queues: m.queues, Delay: new(time.Duration(0)), Steady: true}),
		crawler.WithRequests(crawler.Requests{Retries: new(1), Backoff: new(time.Duration(0))}),
		crawler.WithLimits(crawler.Limits{Depth: &m.depth}),
		crawler.WithSitemapRules(crawler.SitemapRules{PassToRedirects: m.passOn}),
		crawler.WithDeletion(crawler.Deletion{GuardPercent: new(100)}), // so that only the other rules protect
	}
	if m.mode == crawler.ModeLinks {
		options = append(options, crawler.WithStartURLs(m.url(0)))
	}
	if m.sitemaps {
		options = append(options, crawler.WithSitemaps(site.URL("/sitemap.xml")))
	}
	if m.canonical {
		options = append(options, crawler.WithURLRules(crawler.URLRules{Canonical: []string{".*"}}))
	}
	return options
}

// expected returns the keys that a crawl must index, worked out without a
// crawler. ok is false for a model with sitemaps or canonicals.
func (m *model) expected() (keys []string, ok bool) {
	if m.sitemaps || m.canonical {
		return nil, false
	}
	keys = []string{anchor}
	seen := map[int]bool{}
	for depth, level := 0, []int{0}; depth <= m.depth && len(level) > 0; depth++ {
		var next []int
		for ; len(level) > 0; level = level[1:] {
			i := level[0]
			p := m.pages[i]
			if seen[i] || p.disallowed || i != 0 && i == m.excluded {
				continue
			}
			seen[i] = true
			if p.kind == refreshing && p.target == i {
				p.kind = plain
			}
			if p.kind == redirecting || p.kind == refreshing {
				level = append(level, p.target)
			}
			if p.kind == plain || p.kind == noIndex {
				next = append(next, slices.DeleteFunc(slices.Clone(p.links), func(to int) bool { return to < 0 })...)
			}
			if (p.kind == plain || p.kind == noFollow) && (i == 0 || i != m.followOnly) {
				keys = append(keys, m.url(i))
			}
		}
		level = next
	}
	slices.Sort(keys)
	return keys, true
}
