package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/spinne/spinne/internal/testenv"
)

func TestInit(t *testing.T) {
	const shy = `<meta name="generator" content="DokuWiki"/><meta name=robots content="noindex,nofollow"><a href=/a>next</a>`
	for name, c := range map[string]struct {
		pages        map[string]string
		says, writes string
	}{
		"plain":       {hub(9), "Robots: no rule", "Sitemaps: none found"},
		"named map":   {map[string]string{"/": page("Home", "Hello"), "/robots.txt": "Sitemap: SITE/s.xml"}, "robots.txt names 1", "start:"},
		"unnamed map": {map[string]string{"/": page("Home", "Hello"), "/sitemap.xml": urlset("<url><loc>SITE/</loc></url>")}, "does not name", "\n    sitemaps: ["},
		"forbidden":   {map[string]string{"/robots.txt": "User-agent: *\nDisallow: /"}, "forbids", "# robots: {txt: ignore}"},
		"wiki":        {map[string]string{"/": page("Home", shy), "/a": page("A", shy)}, "Software: dokuwiki", "# robots: {noindex: ignore, nofollow: ignore}"},
		"form":        {map[string]string{"/": page("Sign in", "<form><input type=password></form>")}, "leads to a form", "login_url"},
		"refusal":     {nil, "refuses the start page", "basic:"},
		"application": {map[string]string{"/": page("App", "<div id=app></div><script src=app.js></script>")}, "JavaScript:", "# javascript: {}"},
	} {
		t.Run(name, func(t *testing.T) {
			o, s := newOperator(t), newSite(t, c.pages)
			s.setGate(func(w http.ResponseWriter, r *http.Request) bool {
				refuses := c.pages == nil && r.URL.Path == "/"
				if refuses {
					w.WriteHeader(http.StatusUnauthorized)
				}
				return !refuses
			})
			o.call(0, "init", s.URL).says(c.says, "Wrote spinne.yaml")
			files := o.files(".")
			if written := files["spinne.yaml"]; len(files) != 1 || !strings.Contains(written, c.writes) || s.requested() > 9 {
				t.Errorf("%d requests and %d files; the configuration is\n%s", s.requested(), len(files), written)
			}
			// What is offered as a comment must work once it is turned on.
			o.write("all.yaml", regexp.MustCompile(`(?m)^    # ([a-z ])`).ReplaceAllString(files["spinne.yaml"], "    $1"))
			o.env = []string{"SITE_PASSWORD=x"}
			o.call(0, "schedule", "--config", "all.yaml").says("every 24h")
		})
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	o, s := newOperator(t), newSite(t, hub(2))
	o.call(1, "init", s.URL+"/none").says("cannot be crawled")
	o.call(2, "init", "no URL")
	o.call(0, "init", s.URL, "--config", "own.yaml", "--json").says(`"file":"own.yaml"`)
	before := o.files(".")["own.yaml"]
	o.call(2, "init", "http://"+testenv.ClosedAddress(t), "--config", "own.yaml").says("overwrites no file")
	if files := o.files("."); len(files) != 1 || files["own.yaml"] != before {
		t.Errorf("the files are %q", files)
	}
	o.call(0, "crawl", "--config", "own.yaml").says("3 added")
}
