package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spinne/spinne/internal/testenv"
)

// A realSite is a program that shows the handbook.
type realSite struct {
	name  string
	start func(testing.TB) string
	// robots is the switch that a run with defaults asks for, if any.
	robots   string
	requests int
	// action is a URL that is never requested, relative to the start.
	action, rule string
}

var realSites = []realSite{
	{"MediaWiki", testenv.MediaWiki, "", 60, "index.php?title=Holidays&action=edit", "mediawiki"},
	{"DokuWiki", testenv.OpenDokuWiki, "robots: {noindex: ignore, nofollow: ignore}", 40, "?id=start&do=edit", "dokuwiki"},
	{"WordPress", testenv.WordPress, "", 70, "", ""},
	{"cgit", testenv.Cgit, "robots: {nofollow: ignore}", 120, "handbook.git/log/", "cgit"},
	{"gitweb", testenv.Gitweb, "robots: {nofollow: ignore}", 60, "?p=handbook.git;a=log", "gitweb"},
	{"Apache", testenv.ApacheListing, "", 45, "?C=N;O=D", "autoindex"},
	{"nginx", testenv.NginxListing, "", 45, "", ""},
}

func TestAStartURLGivesACleanSearch(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts real site software")
	}
	for _, site := range realSites {
		t.Run(site.name, func(t *testing.T) {
			o := newOperator(t)
			start := site.start(t)
			if site.robots != "" {
				o.configure(start)
				o.call(0, "crawl", "--config", "c.yaml", "--data", "obedient").says(site.robots)
			}
			o.configure(start, site.robots)
			report := one[reportLine](o.call(0, "crawl", "--config", "c.yaml", "--json"))
			t.Logf("%d documents in %d requests; warnings: %q", report.Added, report.Requests, report.Warnings)
			if report.Requests > site.requests {
				t.Errorf("the crawl took %d requests, want at most %d", report.Requests, site.requests)
			}
			if strings.Contains(o.call(0, "export").stdout.String(), testenv.OldRevision) {
				t.Error("an old revision is indexed")
			}
			if site.action != "" {
				o.call(0, "explain", start+site.action).says("excluded", "the rules for "+site.rule)
			}
			searchHandbook(o)
		})
	}
}

func searchHandbook(o *operator) {
	documents := lines[documentLine](o.call(0, "export"))
	for _, topic := range testenv.Handbook() {
		isRight := func(d documentLine) bool { return !d.Listing && strings.Contains(d.Text, topic.Text) }
		if !slices.ContainsFunc(documents, isRight) {
			o.t.Errorf("%q is not indexed", topic.Title)
		}
	}
}
