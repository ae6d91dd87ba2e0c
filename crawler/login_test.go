package crawler_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/internal/testenv"
)

// A portal has a public start page and twenty pages behind a login, which is a
// form or Basic. Every other origin is a stranger's.
type portal struct {
	t                     *testing.T
	changed, down, closed atomic.Bool // the password; the login page; page 7
	refused, strangers    atomic.Int32
}

const portalURL = "https://portal.test"

func (p *portal) serve(w http.ResponseWriter, r *http.Request) {
	time.Sleep(time.Millisecond) // lets requests overlap
	w.Header().Set("Content-Type", "text/html")
	if r.URL.Scheme+"://"+r.URL.Host != portalURL {
		p.strangers.Add(1)
		if got := r.Header.Get("Authorization") + r.Header.Get("Cookie") + r.Header.Get("X-Tenant"); got != "" {
			p.t.Errorf("%s was sent %q", r.URL, got)
		}
		fmt.Fprint(w, "<p>Elsewhere")
		return
	}
	_, password, tried := r.BasicAuth()
	if r.Method == http.MethodPost {
		password, tried = r.PostFormValue("p"), true
	}
	admitted := !p.changed.Load() && (password == "right" || r.Header.Get("Cookie") == "s=1")
	switch path := r.URL.Path; {
	case r.Header.Get("X-Tenant") == "" || path == "/logout":
		p.t.Errorf("%s was fetched with the headers %v", r.URL, r.Header)
	case path == "/":
		for n := range 20 {
			fmt.Fprintf(w, `<a href="/%d">page</a>`, n)
		}
		fmt.Fprint(w, `<a href="/logout">out</a> <a href="/away">away</a> <a href="http://portal.test/plain">plain</a>
			<a href="https://portal.test:8443/">port</a> <a href="https://www.portal.test/">sibling</a>`)
	case path == "/login" && p.down.Load():
		w.WriteHeader(http.StatusBadGateway)
	case path == "/login" && !tried:
		fmt.Fprint(w, `<form method=post><input type=password name=p></form>`)
	case !admitted && tried:
		p.refused.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	case !admitted || path == "/robots.txt" || path == "/7" && p.closed.Load():
		http.Redirect(w, r, "/login?ticket=ST-1", http.StatusFound)
	case path == "/login":
		w.Header().Set("Set-Cookie", "s=1; Domain=portal.test")
	case path == "/away":
		http.Redirect(w, r, "https://other.test/", http.StatusFound)
	default:
		fmt.Fprint(w, "<p>Private ", path)
	}
}

func (p *portal) crawler(method auth.Method) *crawler.Crawler {
	c, err := crawler.New("portal",
		crawler.WithStartURLs(portalURL), crawler.WithIndexer(index.NewMemory()),
		crawler.WithTransport(testenv.InMemory(p.serve)),
		crawler.WithLogin(auth.Login{Method: method}),
		crawler.WithAccess(crawler.Access{Default: []acl.Principal{"staff"}}),
		crawler.WithScope(crawler.Scope{Include: []string{".*"}}),
		crawler.WithPace(crawler.Pace{Workers: 8, PerHost: 8, Delay: new(time.Duration(0))}),
		crawler.WithRequests(crawler.Requests{Header: http.Header{"X-Tenant": {"1"}}}),
		crawler.WithObserver(func(o crawler.Outcome) {
			if strings.Contains(o.URL+o.Detail, "ST-1") {
				p.t.Errorf("a ticket has reached the crawler: %+v", o)
			}
		}),
	)
	if err != nil {
		p.t.Fatal(err)
	}
	if report, err := c.Run(p.t.Context()); err != nil || report.Added != 25 || report.Failed > 0 || p.strangers.Load() < 4 {
		p.t.Fatalf("the first run: %v: %+v", err, report)
	}
	return c
}

func portalForm() auth.Method {
	return auth.Form{URL: portalURL + "/login", Secrets: map[string]auth.Secret{"p": "right"}}
}

func withEachLogin(t *testing.T, test func(t *testing.T, p *portal, c *crawler.Crawler)) {
	for name, method := range map[string]auth.Method{"Basic": auth.Basic{User: "u", Password: "right"}, "form": portalForm()} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &portal{t: t}
				test(t, p, p.crawler(method))
			})
		})
	}
}

func TestLoginWithChangedPasswordDeletesNothing(t *testing.T) {
	withEachLogin(t, func(t *testing.T, p *portal, c *crawler.Crawler) {
		p.changed.Store(true)
		report, err := c.Run(t.Context())
		if !errors.Is(err, crawler.ErrLoginFailed) || report.Status != crawler.StatusFailed || report.Deleted+report.Held > 0 || p.refused.Load() > 3 {
			t.Errorf("after %d refused logins: %v: %+v", p.refused.Load(), err, report)
		}
		p.changed.Store(false)
		if report, err := c.Run(t.Context()); err != nil || report.Status != crawler.StatusComplete || report.Deleted+report.Added > 0 {
			t.Errorf("the next run: %v: %+v", err, report)
		}
	})
}

func TestLoginThatWorksLetsAClosedPageGo(t *testing.T) {
	withEachLogin(t, func(t *testing.T, p *portal, c *crawler.Crawler) {
		p.closed.Store(true)
		report, err := c.Run(t.Context())
		o, _ := c.Explain(t.Context(), portalURL+"/7")
		if err != nil || report.Deleted != 1 || o.Reason != crawler.ReasonAccessDenied {
			t.Errorf("%v: %+v: %+v", err, report, o)
		}
	})
}

func TestLoginServerDownDeletesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &portal{t: t}
		c := p.crawler(portalForm())
		p.down.Store(true)
		report, err := c.Run(t.Context())
		if err == nil || errors.Is(err, crawler.ErrLoginFailed) || !strings.Contains(err.Error(), "502") || report.Deleted+report.Held > 0 {
			t.Errorf("%v: %+v", err, report)
		}
	})
}

func TestLoginOptionsThatCannotWork(t *testing.T) {
	_, err := crawler.New("portal", crawler.WithStartURLs(portalURL), crawler.WithIndexer(index.NewMemory()),
		crawler.WithLogin(auth.Login{Method: portalForm()}), crawler.WithNetwork(crawler.Network{}),
		crawler.WithFetcher(crawler.NewHTTPFetcher(nil)))
	for _, text := range []string{"WithLogin: it has no effect", "WithNetwork: it has no effect", "who may read"} {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q in: %v", text, err)
		}
	}
}

func TestLoginOfAnotherAccountForcesAFullRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage, idx := crawler.NewMemoryStorage(), index.NewMemory()
		for _, step := range []struct {
			basic auth.Basic
			full  bool
		}{{auth.Basic{User: "a", Password: "1"}, true}, {auth.Basic{User: "a", Password: "2"}, false}, {auth.Basic{User: "b", Password: "2"}, true}} {
			c, err := crawler.New("portal", crawler.WithStartURLs(portalURL), crawler.WithIndexer(idx), crawler.WithStorage(storage),
				crawler.WithTransport(testenv.InMemory(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Text") })),
				crawler.WithLogin(auth.Login{Method: step.basic}), crawler.WithAccess(crawler.Access{Default: []acl.Principal{"staff"}}))
			if err != nil {
				t.Fatal(err)
			}
			if report, err := c.Run(t.Context()); err != nil || (len(report.Full) > 0) != step.full {
				t.Errorf("%s: %v: %+v", step.basic.User, err, report)
			}
		}
	})
}
