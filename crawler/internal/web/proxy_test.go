package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"

	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler/internal/netguard"
)

func TestRefusalOfTheProxyIsNotThePages(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/login":
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		case "/blocked":
			w.Header().Set("X-Squid-Error", "ERR_ACCESS_DENIED 0")
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	guard := netguard.New(netguard.Settings{
		Lookup: func(context.Context, string) ([]netip.Addr, error) {
			return nil, errors.New("only the proxy resolves names")
		},
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, proxy.Listener.Addr().String())
		},
	})
	client, err := Open(Settings{Guard: guard, Proxy: &Proxy{URL: &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()}}})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]error{
		"http://a.test/private": nil,
		"http://a.test/blocked": errProxyForbids,
		"http://a.test/login":   auth.ErrLoginFailed,
		proxy.URL + "/":         netguard.ErrRefused, // a link to the proxy itself
	} {
		_, err := body(client.Get(t.Context(), address, nil))
		refusal, refused := errors.AsType[*Refusal](err)
		if !errors.Is(err, want) || refused != (want != nil) {
			t.Errorf("%s: %v, want %v", address, err, want)
		}
		if refused && refusal.Fatal != errors.Is(want, auth.ErrLoginFailed) {
			t.Errorf("%s: fatal is %v", address, refusal.Fatal)
		}
		client.Rest()
	}
}
