package netguard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A fakeNet has the addresses of each host, with spaces between. It opens no socket.
type fakeNet map[string]string

// silent is an address that never answers.
const silent = "203.0.113.99"

type fakeConn struct {
	net.Conn
	address string
}

func (n fakeNet) guard(s Settings) *Guard {
	s.Lookup = func(_ context.Context, host string) (addrs []netip.Addr, _ error) {
		for addr := range strings.FieldsSeq(n[host]) {
			addrs = append(addrs, netip.MustParseAddr(addr))
		}
		return addrs, nil
	}
	s.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		if address == silent+":80" {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return fakeConn{address: address}, nil
	}
	s.Starts = []string{"start.test"}
	return New(s)
}

// dial returns the address that the guard connects to, "refused", or another error.
func dial(t *testing.T, g *Guard, host string) string {
	conn, err := g.DialContext(t.Context(), "tcp", host+":80")
	switch {
	case errors.Is(err, ErrRefused):
		return "refused"
	case err != nil:
		return err.Error()
	}
	return strings.TrimSuffix(conn.(fakeConn).address, ":80")
}

func TestWhichAddressIsDialled(t *testing.T) {
	const public, private, loopback, linkLocal = "203.0.113.1", "10.0.0.1", "127.0.0.1", "169.254.7.7"
	allowing := Settings{PublicOnly: true, Allow: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}}
	for name, c := range map[string]struct {
		settings            Settings
		start, target, want string
	}{
		"public from private":       {start: private, target: public, want: public},
		"private from public":       {start: public, target: private, want: "refused"},
		"private from half public":  {start: private + " " + public, target: private, want: "refused"},
		"private from unresolved":   {target: private, want: "refused"},
		"private from private":      {start: "192.168.0.1", target: private, want: private},
		"private from loopback":     {start: loopback, target: private, want: private},
		"loopback from private":     {start: private, target: loopback, want: "refused"},
		"unspecified from private":  {start: private, target: "0.0.0.0", want: "refused"},
		"loopback from loopback":    {start: "::1", target: loopback, want: loopback},
		"link-local from anywhere":  {start: linkLocal, target: linkLocal, want: "refused"},
		"carrier-grade NAT":         {start: public, target: "100.64.0.1", want: "refused"},
		"mapped, NAT64 and 6to4":    {start: public, target: "::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::", want: "refused"},
		"only the admitted address": {start: public, target: private + " " + public + " " + loopback, want: public},
		"public only":               {Settings{PublicOnly: true}, private, private, "refused"},
		"allowed":                   {allowing, public, private, private},
		"beside the allowed":        {allowing, public, "10.0.1.1", "refused"},
		"hosts override the lookup": {Settings{Hosts: Hosts{"target.test": {netip.MustParseAddr(private)}}}, public, public, "refused"},
	} {
		g := fakeNet{"start.test": c.start, "target.test": c.target}.guard(c.settings)
		if got := dial(t, g, "target.test"); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestChangingDNSOpensNothing(t *testing.T) {
	n := fakeNet{"start.test": "203.0.113.1"}
	g := n.guard(Settings{})
	first := dial(t, g, "start.test")
	n["start.test"] = "10.0.0.1"
	if second := dial(t, g, "start.test"); first != "203.0.113.1" || second != "refused" {
		t.Errorf("first %s, then %s", first, second)
	}
}

func TestCheckForAProxy(t *testing.T) {
	n := fakeNet{"start.test": "203.0.113.1", "mixed.test": "203.0.113.2 10.0.0.1"}
	if err := n.guard(Settings{}).Check(t.Context(), "mixed.test"); !errors.Is(err, ErrRefused) {
		t.Errorf("a host with one private address: %v", err)
	}
	for _, publicOnly := range []bool{false, true} {
		if err := n.guard(Settings{PublicOnly: publicOnly}).Check(t.Context(), "unknown.test"); (err != nil) != publicOnly {
			t.Errorf("an unknown host, with PublicOnly %v: %v", publicOnly, err)
		}
	}
}

func TestSilentAddressCostsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		got := dial(t, fakeNet{"start.test": silent + " 203.0.113.1"}.guard(Settings{}), "start.test")
		if got != "203.0.113.1" || time.Since(began) != headStart {
			t.Errorf("%s after %v", got, time.Since(began))
		}
	})
}
