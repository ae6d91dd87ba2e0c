package crawler_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler"
	ct "github.com/spinne/spinne/crawler/crawlertest"
	"github.com/spinne/spinne/extract"
)

func TestAHeaderThatIdentifiesCountsAsALogin(t *testing.T) {
	for _, c := range []struct{ header, visible, warning string }{
		{"Authorization", "", "admit nobody"}, {"cookie", "", "admit nobody"}, {"X-API-Key", "", "admit nobody"},
		{"X-Department", "/", "everyone may"}, {"Accept-Language", "/", ""}, {"Referer", "/", ""},
	} {
		scenario(t, func(w *world) {
			w.page("/")
			w.with(crawler.WithRequests(crawler.Requests{Header: http.Header{c.header: {"s3cret"}}}))
			warnings := strings.Join(w.run().Warnings, "")
			w.wantVisible(c.visible)
			if !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") || strings.Contains(warnings, "s3cret") {
				w.Errorf("%s: got the warnings %q", c.header, warnings)
			}
			w.with(crawler.WithAccess(crawler.Access{Default: []acl.Principal{acl.Everyone}}))
			w.equal("warnings with a default", len(w.run().Warnings), 0)
			w.wantVisible("/")
		})
	}
}

// classified has the options of a source that keeps confidential pages for the board.
func classified(t *testing.T) []crawler.Option {
	extractor, err := extract.New(extract.WithSettings(extract.Settings{Fields: []extract.FieldRule{{Name: "class", XPath: "//*[@id='class']"}}}))
	if err != nil {
		t.Fatal(err)
	}
	return []crawler.Option{crawler.WithExtractor(extractor), crawler.WithAccess(crawler.Access{
		Default: []acl.Principal{acl.Everyone},
		Rules:   []acl.Rule{{Action: acl.Grant, Principal: "board", Field: "class", Pattern: "confidential"}},
	})}
}

func TestWhatMayBeIncompleteWidensNoACL(t *testing.T) {
	secret := ct.HTML("Plan", strings.Repeat("Some words. ", 100))
	secret.Body = strings.Replace(secret.Body, "</body>", "<span id=class>confidential</span></body>", 1)
	counted := secret
	counted.Body = secret.Body[:500]
	for name, c := range map[string]struct {
		fault ct.Fault
		limit int64
		known bool
	}{
		"a new page ends early":   {fault: ct.Fault{EndEarly: true}},
		"a known page ends early": {fault: ct.Fault{EndEarly: true}, known: true},
		"a cache has counted it":  {fault: ct.Fault{Answer: &counted}, known: true},
		"a new page is cut":       {limit: 500},
		"a known page is cut":     {limit: 500, known: true},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(w *world) {
				w.with(classified(t)...)
				w.page("/", "/plan")
				w.Set("/plan", secret)
				if c.known {
					w.run()
					w.wantVisible("/ /plan", "board")
				}
				w.Break("/plan", c.fault)
				w.with(crawler.WithLimits(crawler.Limits{DocumentBytes: &c.limit}))
				for range 6 {
					w.equal("failing pages", w.run().Failed, 1)
					w.wantVisible("/")
				}
				w.Heal("/plan")
				c.limit = 0
				w.run()
				w.wantVisible("/ /plan", "board")
			})
		})
	}
}

func TestASiteWithoutEndTagsIsIndexedAndStillGuarded(t *testing.T) {
	scenario(t, func(w *world) {
		chunked := func(body string) ct.Page {
			return ct.Page{Handler: http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(rw, "<html><body>"+body) })}
		}
		w.with(classified(t)...)
		w.Set("/", chunked(`<a href=/open>a</a><a href=/plan>b</a>`))
		w.Set("/open", chunked("<p>For all"))
		w.Set("/plan", chunked(`<script>s = "</body>"</script><p>Plan <span id=class>confidential</span>`))
		w.wantMention(w.run().Warnings, "mass deletion allowed") // nothing vouches for the start page
		w.wantVisible("/open")
		w.run(crawler.AllowMassDelete())
		w.run()
		w.wantVisible("/ /open")
		w.Set("/plan", chunked(`<script>s = "</body>"</script><p>Plan`))
		w.run()
		w.wantVisible("/ /open")
	})
}
