// Package survey looks at a few pages of a site, for what its configuration needs.
package survey

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/robots"
	"github.com/spinne/spinne/sitemap"
)

const (
	agent = "spinne"
	// maxPages is how many pages are read besides the start page.
	maxPages = 3
	maxBytes = 1 << 20
)

// Findings are what a look at a site has shown.
type Findings struct {
	// URL is the start page's, after redirects.
	URL      string `json:"url"`
	Software string `json:"software"`
	// Sitemaps are those that robots.txt names. Unnamed is one that it does not.
	Sitemaps []string `json:"sitemaps"`
	Unnamed  string   `json:"unnamed_sitemap"`
	// Forbidden says that robots.txt forbids the start page. NoIndex and NoFollow
	// say that most of the pages read say so.
	Forbidden bool `json:"forbidden"`
	NoIndex   bool `json:"noindex"`
	NoFollow  bool `json:"nofollow"`
	// Login is "http" if the server refuses the page, "form" if it shows a password field, or "".
	Login      string `json:"login"`
	JavaScript bool   `json:"javascript"`
}

type surveyor struct {
	crawler  *crawler.Crawler
	software []extract.Software
	Findings
}

// Look fails if the start page cannot be had, for another reason than robots rules or a login.
func Look(ctx context.Context, c *crawler.Crawler, software []extract.Software, start string) (Findings, error) {
	preview, err := c.Preview(ctx, start)
	if err != nil {
		return Findings{}, err
	}
	o := preview.Outcome
	s := surveyor{c, software, Findings{URL: o.URL, Sitemaps: []string{}}}
	home, err := url.Parse(o.URL)
	if err != nil {
		return s.Findings, err
	}
	rules := s.readRobots(ctx, home)
	switch {
	case o.Reason == crawler.ReasonRobotsDisallowed:
		s.Forbidden = true
		return s.Findings, nil
	case o.HTTPStatus == http.StatusUnauthorized || o.HTTPStatus == http.StatusForbidden:
		s.Login = "http"
		return s.Findings, nil
	case o.HTTPStatus != http.StatusOK:
		return s.Findings, fmt.Errorf("%s cannot be crawled (%s): %s", o.URL, o.Reason, o.Detail)
	}
	pages := []string{o.URL}
	for _, link := range preview.Links {
		// A link with a query may be an action.
		u, err := url.Parse(link)
		isPlain := err == nil && u.Host == home.Host && u.RawQuery == "" && !action.MatchString(link)
		if isPlain && len(pages) <= maxPages && rules.Test(link).Allowed {
			pages = append(pages, link)
		}
	}
	s.readPages(ctx, pages)
	if len(s.Sitemaps) == 0 {
		s.trySitemap(ctx, home.ResolveReference(&url.URL{Path: "/sitemap.xml"}).String())
	}
	return s.Findings, ctx.Err()
}

// get returns the start of a file, or nothing if there is none.
func (s *surveyor) get(ctx context.Context, url string) []byte {
	file, err := s.crawler.Download(ctx, url)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxBytes)) // what came before an error serves too
	return data
}

func (s *surveyor) readRobots(ctx context.Context, home *url.URL) *robots.Group {
	file := robots.Parse(robots.Cut(s.get(ctx, home.ResolveReference(&url.URL{Path: "/robots.txt"}).String()), robots.MaxSize))
	s.Sitemaps = append(s.Sitemaps, file.Sitemaps()...)
	return file.For(agent)
}

func (s *surveyor) trySitemap(ctx context.Context, url string) {
	if sitemap.Sniff(s.get(ctx, url)) != sitemap.Unknown {
		s.Unnamed = url
	}
}

var (
	passwordField = regexp.MustCompile(`(?i)<input[^>]*\stype\s*=\s*["']?password`)
	action        = regexp.MustCompile(`(?i)(log|sign)[-_]?(in|out|off)|/(feed|wp-admin)\b|special:`)
)

// readPages takes the start page first.
func (s *surveyor) readPages(ctx context.Context, urls []string) {
	// A login page has little else. A portal may have a password field in a corner.
	const maxLoginText = 1000
	var read, noIndex, noFollow int
	for i, url := range urls {
		body := s.get(ctx, url)
		res, err := extract.Default().Extract(ctx, &extract.Input{URL: url, MediaType: extract.Detect("", url, body), Body: body, Software: s.software})
		if err != nil {
			continue
		}
		if i == 0 {
			s.Software, s.JavaScript = res.Software, res.Shell
			if len(res.Text) <= maxLoginText && passwordField.Match(body) {
				s.Login = "form"
				return
			}
		}
		read++
		if says(res, func(d robots.Directives) bool { return d.NoIndex }) {
			noIndex++
		}
		if says(res, func(d robots.Directives) bool { return d.NoFollow }) {
			noFollow++
		}
	}
	s.NoIndex, s.NoFollow = 2*noIndex > read, 2*noFollow > read
}

func says(res *extract.Result, holds func(robots.Directives) bool) bool {
	return slices.ContainsFunc(res.Meta, func(m extract.Meta) bool { return holds(robots.ParseMeta(agent, m.Name, m.Content)) })
}
