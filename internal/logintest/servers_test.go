package logintest

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/auth/kerberos"
	"github.com/spinne/spinne/auth/ntlm"
	"github.com/spinne/spinne/auth/oauth"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/internal/testenv"
)

func TestDokuWiki(t *testing.T) {
	t.Parallel()
	wiki := testenv.DokuWiki(t)
	form := func(password auth.Secret) crawler.Option {
		return login(auth.Form{
			URL:     wiki + "?do=login",
			Fields:  map[string]string{"u": testenv.User},
			Secrets: map[string]auth.Secret{"p": password},
		})
	}
	// The logout links are in scope.
	scope := crawler.WithScope(crawler.Scope{Include: []string{`.*/doku\.php\?id=(start|board|page\d+)(&do=logout.*)?`}})
	s := newSource(t, wiki+"?id=start")
	report := s.crawl(form(testenv.Password), scope)
	if report.Reasons[crawler.ReasonExcluded] < testenv.Pages {
		t.Errorf("the logout links were not skipped: %v", report.Reasons)
	}
	s.refused("posting the credentials", form(wrongPassword), scope)
}

func TestApacheFormWithExpiringSessions(t *testing.T) {
	t.Parallel()
	for _, inline := range []bool{false, true} {
		t.Run(fmt.Sprint("inline=", inline), func(t *testing.T) {
			t.Parallel()
			apache := testenv.ApacheForm(t, inline)
			form := func(password auth.Secret) crawler.Option {
				return login(auth.Form{
					URL:     apache.URL + "login.html",
					Fields:  map[string]string{"httpd_username": testenv.User},
					Secrets: map[string]auth.Secret{"httpd_password": password},
				})
			}
			s := newSource(t, apache.URL)
			s.crawl(form(testenv.Password), midway(func() { time.Sleep(2500 * time.Millisecond) }))
			logins := strings.Count(apache.Log(t), "POST /dologin")
			if logins < 2 || logins >= 8 {
				t.Errorf("%d logins; want one for each session, not for each worker", logins)
			}
			s.refused("the login form came back", form(wrongPassword))
			if tried := strings.Count(apache.Log(t), "POST /dologin") - logins; tried > 1 {
				t.Errorf("the wrong password was tried %d times", tried)
			}
		})
	}
}

func TestApacheKerberos(t *testing.T) {
	t.Parallel()
	kdc := testenv.StartKDC(t, 4*time.Second)
	s := newSource(t, testenv.ApacheKerberos(t, kdc).URL)
	byKeytab := login(kerberos.Account{Config: kdc.Config, Principal: testenv.User + "@" + testenv.Realm, Keytab: kdc.Keytab})
	s.crawl(byKeytab, midway(func() { time.Sleep(4 * time.Second) }))
	if issued, _ := kdc.Logins(t); issued < 2 {
		t.Errorf("%d tickets; the expired one was not replaced", issued)
	}
	s.crawl(login(kerberos.Account{Config: kdc.Config, Principal: testenv.User, Password: testenv.Password}))

	s.refused("asking the KDC", login(kerberos.Account{Config: kdc.Config, Principal: testenv.User, Password: wrongPassword}))
	if _, refused := kdc.Logins(t); refused != 1 {
		t.Errorf("the KDC refused %d logins, want 1", refused)
	}

	kdc.Stop()
	if _, err := s.run(byKeytab); err == nil || errors.Is(err, crawler.ErrLoginFailed) || !strings.Contains(err.Error(), "KDC") {
		t.Errorf("with the KDC down: %v", err)
	}
	s.hasEveryPage()
}

// opaque hides the connections of a transport, as the application's wrappers do.
type opaque struct{ http.RoundTripper }

func TestApacheNTLM(t *testing.T) {
	t.Parallel()
	apache := testenv.ApacheNTLM(t)
	account := func(password auth.Secret) crawler.Option {
		return login(ntlm.Account{Domain: testenv.Domain, User: testenv.User, Password: password})
	}
	s := newSource(t, apache.URL)
	s.crawl(account(testenv.Password))
	s.refused("401", account(wrongPassword))

	own := &http.Transport{}
	defer own.CloseIdleConnections()
	s.crawl(account(testenv.Password), crawler.WithTransport(opaque{own}))
	s.refused("401", account(wrongPassword), crawler.WithTransport(opaque{own}))
}

func TestOAuth2WithExpiringTokens(t *testing.T) {
	t.Parallel()
	server := startOAuth(t, time.Second)
	client := oauth.Grant{TokenURL: server.TokenURL, ClientID: clientID, ClientSecret: clientSecret, Scopes: []string{"read"}}
	user := client
	user.User, user.Password = testenv.User, testenv.Password
	expire := func() { time.Sleep(time.Second) }

	s := newSource(t, server.URL)
	s.crawl(login(client), midway(expire))
	if n := server.Grants("client_credentials"); n < 2 {
		t.Errorf("%d tokens; the expired one was not replaced", n)
	}
	s.crawl(login(user), midway(expire))
	if password, refresh := server.Grants("password"), server.Grants("refresh_token"); password != 1 || refresh == 0 {
		t.Errorf("%d password grants and %d refreshes; want the password sent once", password, refresh)
	}
	user.Password, client.ClientSecret = wrongPassword, wrongPassword
	s.refused("invalid_grant", login(user))
	s.refused("invalid_client", login(client))
	if n := server.Grants("password"); n != 2 {
		t.Errorf("the wrong password was tried %d times", n-1)
	}
}

func TestOAuth2WithRevokedTokens(t *testing.T) {
	t.Parallel()
	server := startOAuth(t, time.Hour)
	newSource(t, server.URL).crawl(midway(server.Revoke), login(oauth.Grant{
		TokenURL: server.TokenURL, ClientID: clientID, ClientSecret: clientSecret, Scopes: []string{"read"},
	}))
	if n := server.Grants("client_credentials"); n != 2 {
		t.Errorf("%d tokens, want one more for all workers", n)
	}
}

func TestSquid(t *testing.T) {
	t.Parallel()
	proxy, dir := testenv.Squid(t), testenv.Site(t)
	files := http.FileServer(http.Dir(dir))
	for _, secure := range []bool{false, true} {
		site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Proxy-Authorization") != "" || !secure && !strings.Contains(r.Header.Get("Via"), "squid") {
				t.Errorf("%s came with the proxy's password, or not through the proxy", r.URL)
			}
			files.ServeHTTP(w, r)
		}))
		defer site.Close()
		var caFile string
		if secure {
			site.StartTLS()
			caFile = filepath.Join(t.TempDir(), "ca.pem")
			if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), 0o600); err != nil {
				t.Fatal(err)
			}
		} else {
			site.Start()
		}
		network := func(password auth.Secret) crawler.Option {
			return crawler.WithNetwork(crawler.Network{CAFile: caFile, Proxy: crawler.Proxy{URL: proxy, User: testenv.User, Password: password}})
		}
		s := newSource(t, site.URL+"/")
		s.crawl(network(testenv.Password))
		s.refused("the proxy", network(wrongPassword))
		if !secure {
			report, _ := s.run(network(testenv.Password), crawler.WithStartURLs(site.URL+"/blocked"))
			if report.Reasons[crawler.ReasonConnect] != 1 {
				t.Errorf("the proxy's 403 must be failing, not the page's own refusal: %+v", report)
			}
		}
	}
}
