package browser_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/auth/kerberos"
	"github.com/spinne/spinne/auth/ntlm"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/browser"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/internal/testenv"
)

func login(m auth.Method) crawler.Option { return crawler.WithLogin(auth.Login{Method: m}) }

func TestApplicationBehindApache(t *testing.T) {
	slow(t)
	for name, start := range map[string]func(*testing.T) (testenv.Apache, auth.Method){
		"form": func(t *testing.T) (testenv.Apache, auth.Method) {
			server := testenv.ApacheForm(t, false)
			return server, auth.Form{
				URL:    server.URL + "login.html",
				Fields: map[string]string{"httpd_username": testenv.User}, Secrets: map[string]auth.Secret{"httpd_password": testenv.Password},
			}
		},
		"NTLM": func(t *testing.T) (testenv.Apache, auth.Method) {
			return testenv.ApacheNTLM(t), ntlm.Account{Domain: testenv.Domain, User: testenv.User, Password: testenv.Password}
		},
		"Kerberos": func(t *testing.T) (testenv.Apache, auth.Method) {
			kdc := testenv.StartKDC(t, time.Hour)
			return testenv.ApacheKerberos(t, kdc), kerberos.Account{Config: kdc.Config, Keytab: kdc.Keytab, Principal: testenv.User + "@" + testenv.Realm}
		},
	} {
		t.Run(name, func(t *testing.T) {
			siteFolder := watchSiteFolder(t)
			server, method := start(t)
			for file, text := range map[string]string{
				"app.html": `<title>App</title><body><script src="app.js"></script>`,
				"app.js": `(async () => {
					const n = location.hash.slice(2), page = n && await (await fetch("page" + n + ".html")).text();
					document.body.innerHTML = n ? new DOMParser().parseFromString(page, "text/html").querySelector("p").firstChild.data
						: [1, 2, 3].map(n => "<a href=#/" + n + ">" + n + "</a> ").join("");
					done = true })()`,
			} {
				if err := os.WriteFile(filepath.Join(siteFolder(), file), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			s := newSource(t, strings.TrimSuffix(server.URL, "/"), "/app.html", browser.Config{HashRoutes: true, Wait: ready}, login(method))
			s.run()
			s.wantIndexed("/app.html /app.html#/1 /app.html#/2 /app.html#/3")
			for n := 1; n <= 3; n++ {
				s.wantText(fmt.Sprint("/app.html#/", n), testenv.Text(n))
			}
		})
	}
}

// watchSiteFolder returns what finds the pages of a server that is started next.
func watchSiteFolder(t *testing.T) func() string {
	dir, err := os.MkdirTemp("", "s")
	if err == nil {
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
		err = os.Chmod(dir, 0o755) // Apache runs as another user
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", dir)
	return func() string {
		found, _ := filepath.Glob(filepath.Join(dir, "*", "page1.html"))
		if len(found) != 1 {
			t.Fatalf("found the sites %q", found)
		}
		return filepath.Dir(found[0])
	}
}

// who answers with the credentials that a request has.
func who(w http.ResponseWriter, r *http.Request) {
	_, _, basic := r.BasicAuth()
	switch _, noCookie := r.Cookie("session"); {
	case basic && r.Header.Get("X-Key") != "":
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1", Path: "/"})
		http.SetCookie(w, &http.Cookie{Name: "token", Value: "t", Path: "/"})
		fmt.Fprint(w, "crawler")
	case basic || noCookie == nil || r.Header.Get("X-Key") != "":
		fmt.Fprint(w, "LEAK")
	default:
		fmt.Fprint(w, "stranger")
	}
}

func TestPageCannotBorrowTheLogin(t *testing.T) {
	t.Parallel()
	web := newSite(t)
	for _, path := range []string{"/api/read", "/api/graphql", "/api/logout", "/api/../secret", "/secret"} {
		web.handle(path, who)
	}
	web.handle("/api/bounce", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/secret", http.StatusFound) })
	web.handle("/closed", status(http.StatusUnauthorized))
	web.handle("/", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		content("text/html", app(`
			for (const [name, url, options] of [
				["get", "/api/read"], ["post", "/api/read", {method: "POST"}], ["delete", "/api/read", {method: "DELETE"}],
				["override", "/api/read", {headers: {"X-HTTP-Method-Override": "DELETE"}}], ["_method", "/api/read?_method=DELETE"],
				["query", "/api/graphql", {method: "POST", body: "{}"}], ["outside", "/secret"], ["bounce", "/api/bounce"],
				["climb", "/api/..%2Fsecret"], ["logout", "/api/logout"],
			]) say(name + "=" + await get(url, options));
			await get("/closed"); say(document.cookie)`))(w, r)
	})
	s := newSource(t, web.URL, "/",
		browser.Config{Wait: ready, Credentials: browser.Credentials{URLs: []string{".*/api/.*"}, Writes: []string{".*/graphql"}, Cookies: []string{"token"}}},
		login(auth.Basic{User: "u", Password: "p"}), crawler.WithRequests(crawler.Requests{Header: http.Header{"X-Key": {"k"}}}))
	s.run()
	s.wantText("/", "get=crawler post=stranger delete=stranger override=stranger _method=stranger query=crawler "+
		"outside=stranger bounce=stranger climb=stranger logout=stranger token=t")
	s.wantReason("/", crawler.ReasonIndexed, "refused without credentials: GET "+web.URL+"/closed")
}

func TestMixedACLsNeedPatterns(t *testing.T) {
	t.Parallel()
	web := newSite(t)
	basic := login(auth.Basic{User: "u", Password: "p"})
	rules := crawler.WithAccess(crawler.Access{Rules: []acl.Rule{{Action: acl.Grant, Principal: "a", Field: acl.FieldURL, Pattern: ".*"}}})
	_, err := crawler.New("s", crawler.WithStartURLs(web.URL), crawler.WithIndexer(index.NewMemory()), basic, rules, crawler.WithLayer(browser.Config{}.Layer))
	says(t, err, "different ACLs", "Credentials.URLs")

	// That sitemaps carry ACLs shows only in a run.
	over, err := browser.Config{}.Layer(crawler.Underlay{
		Fetcher: crawler.NewHTTPFetcher(web.Client().Transport), HasCredentials: func(string) bool { return true },
		Send: func(r *http.Request, _ bool) (*http.Response, error) { return web.Client().Transport.RoundTrip(r) },
	})
	if err != nil {
		t.Fatal(err)
	}
	web.app("/", "")
	_, err = over.Fetcher.Fetch(t.Context(), &crawler.Request{URL: web.URL + "/", Key: "k", MixedACLs: true})
	says(t, err, "Credentials.URLs")
}

func TestLoginScript(t *testing.T) {
	t.Parallel()
	slow(t)
	const password = `s3cret "staple"`
	web := newSite(t)
	var session, attempts atomic.Int32
	web.app("/signin", `main.innerHTML = "<input id=user><button id=next></button>";
		next.onclick = () => {
			const name = user.value;
			main.innerHTML = "<input id=pass type=password><button id=send></button>";
			send.onclick = async () => {
				if (!(await fetch("/session", {method: "POST", body: new URLSearchParams({name, pass: pass.value})})).ok) return;
				document.cookie = "device=known"; location = "/";
			} }`)
	web.handle("/session", func(w http.ResponseWriter, r *http.Request) {
		if attempts.Add(1); r.FormValue("name") != "ann" || r.FormValue("pass") != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: fmt.Sprint(session.Add(1)), HttpOnly: true})
	})
	guard := func(h http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Cookie") != fmt.Sprint("device=known; session=", session.Load()) {
				http.Redirect(w, r, "/signin", http.StatusFound)
				return
			}
			h(w, r)
		}
	}
	web.handle("/", guard(content("text/html", app(`main.innerHTML = "<a href=/notes.txt></a>"; say(await get("/data"))`))))
	web.handle("/data", guard(content("text/plain", "private")))
	web.handle("/notes.txt", guard(func(w http.ResponseWriter, r *http.Request) {
		session.Add(1) // it ends here
		content("text/html", `<a href="/later.txt">notes</a>`)(w, r)
	}))
	web.handle("/later.txt", guard(content("text/plain", "later")))
	crawl := func(password auth.Secret, last string) *source {
		return newSource(t, web.URL, "/", browser.Config{Include: []string{".*/"}, Wait: ready}, login(browser.Login{
			URL: web.URL + "/signin", Chromium: browser.Chromium{Path: testenv.Chromium(t)},
			Fields: map[string]string{"user": "ann"}, Secrets: map[string]auth.Secret{"password": password},
			Steps: []string{`user.value = fields.user; next.click()`, last},
		}))
	}
	const submit = `pass.value = secrets.password; send.click()`
	s := crawl(password, submit)
	s.run()
	s.wantText("/", "private")
	s.wantText("/later.txt", "later")
	equal(t, "logins", attempts.Swap(0), 2)

	_, err := crawl("wr0ng", submit).Run(t.Context())
	equal(t, "a failed login", errors.Is(err, crawler.ErrLoginFailed), true)
	says(t, err, "still asks for a password")
	equal(t, "attempts with a wrong password", attempts.Load(), 1)

	_, err = crawl(password, `throw new Error("no " + secrets.password)`).Run(t.Context())
	says(t, err, "step 2 threw Error: no [secret]")
}

func TestLoginScriptKeepsSecretsAtHome(t *testing.T) {
	t.Parallel()
	slow(t)
	web, other := newSite(t), newSite(t)
	web.handle("/signin", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	other.app("/", "")
	_, err := newSource(t, web.URL, "/", browser.Config{}, login(browser.Login{
		URL: web.URL + "/signin", Hosts: []string{"127.0.0.1"}, Chromium: browser.Chromium{Path: testenv.Chromium(t)},
		Secrets: map[string]auth.Secret{"password": "s3cret"}, Steps: []string{`await fetch("/taken?" + secrets.password)`},
	})).Run(t.Context())
	says(t, err, other.URL+", which is not among the PasswordOrigins")
	equal(t, "requests with the secret", len(other.got("/taken")), 0)
}
