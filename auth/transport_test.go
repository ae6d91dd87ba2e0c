package auth_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	home     = "https://site.test"
	password = "0pen-sesame"
)

func open(t *testing.T, handler http.HandlerFunc, logins ...auth.Login) *auth.Transport {
	t.Helper()
	transport, err := auth.NewTransport(auth.Config{Logins: logins, StartURLs: []string{home}, Base: testenv.InMemory(handler)})
	if err != nil {
		t.Fatal(err)
	}
	return transport
}

// get makes one hop, and returns its status and body as "200 text".
func get(t *testing.T, transport http.RoundTripper, url string) (string, error) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	res, err := transport.RoundTrip(req)
	if err != nil {
		if strings.Contains(err.Error(), password) {
			t.Errorf("the password is in the error %q", err)
		}
		return "", err
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	return strings.TrimSpace(fmt.Sprint(res.StatusCode, " ", string(body))), nil
}

func want(t *testing.T, transport http.RoundTripper, url, answer string) {
	t.Helper()
	if got, err := get(t, transport, url); got != answer {
		t.Errorf("%s: got %q, %v; want %q", url, got, err, answer)
	}
}

func wantError(t *testing.T, transport http.RoundTripper, url string, target error, text string) {
	t.Helper()
	if got, err := get(t, transport, url); !errors.Is(err, target) || !strings.Contains(err.Error(), text) {
		t.Errorf("%s: got %q, %v; want %q with %q", url, got, err, target, text)
	}
}

func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

// A basicSite has a public start page, and pages under /closed that nobody may read.
type basicSite struct {
	changed           atomic.Bool
	refused, requests atomic.Int32
}

func (s *basicSite) serve(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	time.Sleep(time.Millisecond) // lets requests overlap
	_, given, sent := r.BasicAuth()
	switch path := r.URL.Path; {
	case path == "/" || strings.HasPrefix(path, "/public"):
		fmt.Fprint(w, "public")
	case given != password || s.changed.Load() || path == "/closed/401" || path == "/robots.txt":
		if w.WriteHeader(http.StatusUnauthorized); sent {
			s.refused.Add(1)
		}
	case path == "/closed/403":
		w.WriteHeader(http.StatusForbidden)
	default:
		fmt.Fprint(w, "private")
	}
}

func basic(password auth.Secret) auth.Login {
	return auth.Login{Method: auth.Basic{User: "u", Password: password}}
}

func TestWrongPasswordIsTriedAtMostThreeTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := &basicSite{}
		transport := open(t, site.serve, basic("wrong"))
		want(t, transport, home+"/", "200 public")
		together(40, func(i int) {
			if i%2 == 0 {
				_, _ = get(t, transport, fmt.Sprint(home, "/public", i)) // must not count as proof
			} else if got, err := get(t, transport, fmt.Sprint(home, "/page", i)); err == nil {
				t.Errorf("got %q, which would delete the page", got)
			}
		})
		wantError(t, transport, home+"/page", auth.ErrLoginFailed, "3 times in a row")
		if n := site.refused.Load(); n != 3 {
			t.Errorf("%d refused logins, want 3", n)
		}
		transport.Reset()
		want(t, transport, home+"/", "200 public")
	})
}

func TestRefusalsAddUpAcrossResets(t *testing.T) {
	transport := open(t, new(basicSite).serve, basic("wrong"))
	for _, target := range []error{auth.ErrUnproven, auth.ErrUnproven, auth.ErrLoginFailed} {
		wantError(t, transport, home+"/page", target, "401")
		transport.Reset()
	}
}

func TestDeniedOnlyWhileTheLoginWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := &basicSite{}
		transport := open(t, site.serve, basic(password))
		want(t, transport, home+"/robots.txt", "401")
		want(t, transport, home+"/", "200 public")
		wantError(t, transport, home+"/closed/403", auth.ErrUnproven, "403")
		want(t, transport, home+"/page", "200 private")
		together(16, func(int) {
			want(t, transport, home+"/closed/401", "401")
			want(t, transport, home+"/closed/403", "403")
		})
		site.changed.Store(true)
		wantError(t, transport, home+"/other", auth.ErrLoginFailed, "no longer accepted")
	})
}

func TestOneOriginDoesNotVouchForAnother(t *testing.T) {
	good, bad := &basicSite{}, &basicSite{}
	bad.changed.Store(true)
	login := basic(password)
	login.Origins = []string{home, "https://other.test"}
	transport := open(t, func(w http.ResponseWriter, r *http.Request) {
		map[string]*basicSite{"site.test": good, "other.test": bad}[r.URL.Host].serve(w, r)
	}, login)
	for _, target := range []error{auth.ErrUnproven, auth.ErrUnproven, auth.ErrLoginFailed} {
		want(t, transport, home+"/page", "200 private")
		wantError(t, transport, "https://other.test/page", target, "401")
	}
}

func TestCheckURLIsProof(t *testing.T) {
	login := basic(password)
	login.CheckURL = home + "/me"
	want(t, open(t, new(basicSite).serve, login), home+"/closed/403", "403")
}

func TestProvenCredentialsAreNotHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := &basicSite{}
		transport := open(t, site.serve, basic(password))
		together(8, func(i int) { want(t, transport, fmt.Sprint(home, "/page", i), "200 private") })
		start, before := time.Now(), site.requests.Load()
		together(32, func(i int) { want(t, transport, fmt.Sprint(home, "/page", i), "200 private") })
		if took, n := time.Since(start), site.requests.Load()-before; took != time.Millisecond || n != 32 {
			t.Errorf("%d requests in %v of virtual time; want 32 at once", n, took)
		}
	})
}

func TestCredentialsGoOnlyWhereTheyBelong(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("X-Key"))
	}
	transport := open(t, echo,
		auth.Login{Method: auth.Bearer{Token: "a\n"}, Patterns: []string{`.*/api/.*`, `https://named\.test/v1/.*`}},
		auth.Login{Method: auth.Bearer{Token: "b"}},
		auth.Login{Method: auth.Header{Values: map[string]auth.Secret{"x-key": "c"}}, Origins: []string{"HTTP://Plain.test:80/"}},
	)
	for url, answer := range map[string]string{
		home + "/api/x":                "200 Bearer a",
		"https://named.test/v1/x":      "200 Bearer a",
		"https://SITE.test:443/":       "200 Bearer b",
		"http://plain.test/":           "200 c",
		"https://plain.test/":          "200 c",
		"https://named.test/":          "200",
		"https://other.test/api/x":     "200",
		"http://site.test/":            "200",
		"https://site.test:8443/":      "200",
		"https://www.site.test/":       "200",
		"https://site.test.evil.test/": "200",
		"https://site.test@evil.test/": "200",
	} {
		want(t, transport, url, answer)
	}
}

func TestEveryMistakeIsReported(t *testing.T) {
	_, err := auth.NewTransport(auth.Config{StartURLs: []string{home}, Logins: []auth.Login{
		{Origins: []string{"site.test", home + "/path"}, Patterns: []string{"("}},
		{Method: auth.Basic{User: "a:b"}, CheckURL: "https://other.test/"},
		{Method: auth.Bearer{Token: password + "\nx"}},
		{Method: auth.Header{Values: map[string]auth.Secret{"X-Key: " + password: ""}}},
		{Method: auth.Form{URL: "https://u:" + password + "@site.test/", Success: []string{"["}, MaxRedirects: new(-1), MaxAge: -1}},
		basic(password),
	}})
	for _, text := range []string{
		"Method is nil", `"site.test" is not`, "/path is not an origin", "Patterns", "colon", "CheckURL", "line break",
		"a name in Values", "URL holds a user name", "Secrets is empty", "Success", "MaxRedirects", "MaxAge", "login 6: auth.Login: earlier logins",
	} {
		if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), password) {
			t.Errorf("want %q and no password in: %v", text, err)
		}
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	secrets := map[string]auth.Secret{"p": password}
	for _, method := range []auth.Method{
		auth.Basic{User: "u", Password: password}, auth.Bearer{Token: password},
		auth.Header{Values: secrets}, &auth.Form{URL: home + "/login", Secrets: secrets},
	} {
		login := auth.Login{Method: method}
		scheme, _ := method.Open()
		transport := open(t, nil, login)
		var out bytes.Buffer
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
			fmt.Fprintf(&out, strings.Repeat(verb, 4), method, login, scheme, transport)
		}
		_ = json.NewEncoder(&out).Encode(login) // a Form has a func, which JSON refuses
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "login", login, "secret", secrets["p"])
		if strings.Contains(out.String(), password) {
			t.Errorf("the password is in %s", &out)
		}
	}
}

func TestSkips(t *testing.T) {
	form := auth.Form{URL: home + "/index.php?page=entry", Secrets: map[string]auth.Secret{"p": password}, LoginPages: []string{`.*/gate`}}
	transport := open(t, nil, auth.Login{Method: form})
	for path, skipped := range map[string]bool{
		"/logout": true, "/users/sign_out": true, "/doku.php?id=a&do=logout": true, "/?logout": true, "/Abmelden.aspx": true,
		"/w?title=Special:UserLogout": true, "/index.php?page=entry&next=" + url.QueryEscape("/a"): true, "/gate": true,
		"/": false, "/help/how-to-logout": false, "/search?q=logout": false, "/index.php?page=news": false, "/index.php": false,
	} {
		if why := transport.SkipReason(home + path); (why != "") != skipped {
			t.Errorf("%s: %q", path, why)
		}
	}
	if why := open(t, nil, auth.Login{Method: form, FollowLogout: true}).SkipReason(home + "/logout"); why != "" {
		t.Errorf("with FollowLogout: %q", why)
	}
}

// cookieLogin is an application's own method, which needs nothing but its cookies.
type cookieLogin struct{}

func (cookieLogin) Open() (auth.Scheme, error) {
	return auth.Scheme{Name: "own", LogIn: func(ctx context.Context, x *auth.Exchange) (auth.Session, error) {
		req, err := x.NewRequest(ctx, http.MethodPost, home+"/session", strings.NewReader("csrf=a%26b&go=1&p="+password+"&u=me"))
		if err != nil {
			return auth.Session{}, err
		}
		res, err := x.Send(req)
		if err != nil {
			return auth.Session{}, err
		}
		return auth.Session{}, res.Body.Close()
	}}, nil
}

func TestZeroSessionSendsItsCookies(t *testing.T) {
	site := &formSite{stranger: answer(401, "")}
	want(t, open(t, site.serve, auth.Login{Method: cookieLogin{}}), home+"/page", "200 private")
}
