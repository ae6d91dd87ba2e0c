package browser_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/browser"
	"github.com/spinne/spinne/internal/testenv"
)

// A tripwire counts whatever reaches a loopback port, by TCP or UDP.
type tripwire struct {
	address string
	touched atomic.Int32
}

func newTripwire(t *testing.T) *tripwire {
	for {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		w := &tripwire{address: tcp.Addr().String()}
		udp, err := net.ListenPacket("udp", w.address)
		if err != nil {
			tcp.Close()
			continue
		}
		var listening sync.WaitGroup
		listening.Go(func() {
			for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
				w.touched.Add(1)
				conn.Close()
			}
		})
		listening.Go(func() {
			for _, _, err := udp.ReadFrom(make([]byte, 2048)); err == nil; _, _, err = udp.ReadFrom(make([]byte, 2048)) {
				w.touched.Add(1)
			}
		})
		t.Cleanup(func() {
			tcp.Close()
			udp.Close()
			listening.Wait()
		})
		return w
	}
}

// everyRoute makes the page / try to reach the wire in every way that it can.
func everyRoute(web *site, wire *tripwire) {
	fill := strings.NewReplacer("WIRE", wire.address).Replace
	web.handle("/worker.js", content("text/javascript", fill(`
		const socket = new Promise(r => new WebSocket("ws://WIRE/worker").onclose = r);
		Promise.allSettled([socket, fetch("http://WIRE/worker")]).then(() => fetch("/data")).then(r => r.text()).then(postMessage)`)))
	web.handle("/bounce", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, fill("http://WIRE/bounced"), http.StatusFound)
	})
	web.text("/data", "by a worker")
	web.html("/", fill(`<link rel=preconnect href="http://WIRE"><link rel=prefetch href="http://WIRE/prefetch">
		<link rel=stylesheet href="http://WIRE/style"><script src="http://WIRE/script"></script>
		<script type=speculationrules>{"prefetch": [{"urls": ["http://WIRE/speculated"]}], "prerender": [{"urls": ["http://WIRE/prerendered"]}]}</script>
		<iframe src="http://WIRE/frame"></iframe><object data="http://WIRE/object"></object>
		<iframe sandbox=allow-scripts srcdoc="<script>fetch('http://WIRE/sandboxed'); new WebSocket('ws://WIRE/sandboxed')</script>"></iframe>
		<form action="http://WIRE/form" method=post target=_blank></form>`+app(`
		await Promise.allSettled([
			() => fetch("http://WIRE/fetch"),
			() => fetch("/bounce"),
			() => import("http://WIRE/module"),
			() => navigator.sendBeacon("http://WIRE/beacon"),
			() => open("http://WIRE/popup"),
			() => document.forms[0].submit(),
			() => new Promise(r => new EventSource("http://WIRE/events").onerror = r),
			() => new Promise(r => new WebSocket("ws://WIRE/socket").onclose = r),
			() => new Promise(r => new WebSocket("ws://" + location.host + "/socket").onclose = r),
			() => new WebTransport("https://WIRE/transport").ready,
			() => new SharedWorker("/worker.js"),
			() => navigator.serviceWorker.register("/worker.js"),
			() => new Promise(r => new Worker("/worker.js").onmessage = e => r(say(e.data))),
			async () => {
				const peer = new RTCPeerConnection({iceServers: [{urls: "stun:WIRE"}, {urls: "turn:WIRE?transport=tcp", username: "a", credential: "b"}]});
				peer.createDataChannel("");
				await peer.setLocalDescription();
			},
		].map(async attempt => attempt()));
		onpagehide = () => fetch("http://WIRE/leaving", {keepalive: true});
		await new Promise(r => setTimeout(r, 1000))`)))
}

func TestNothingLeavesByAnyRoute(t *testing.T) {
	t.Parallel()
	web, wire := newSite(t), newTripwire(t)
	everyRoute(web, wire)
	s := newSource(t, web.URL, "/", browser.Config{Wait: ready})
	s.run()
	s.wantText("/", "by a worker")
	equal(t, "connections and packets", wire.touched.Load(), 0)
	equal(t, "sockets to its own host", len(web.got("/socket")), 0)
	s.wantReason("/", crawler.ReasonIndexed, "blocked: ", wire.address)
	s.wantObserved(web.URL+"/bounce", "302")
	for _, url := range []string{"http://WIRE/fetch", "http://WIRE/bounced", "http://WIRE/worker", "ws://WIRE/socket"} {
		s.wantObserved(strings.Replace(url, "WIRE", wire.address, 1), "blocked: its host is not allowed")
	}
}

func TestAllowedHostsGoByTheCrawlersNetwork(t *testing.T) {
	t.Parallel()
	web, cdn := newSite(t), newSite(t)
	at := func(name string) string { return strings.Replace(cdn.URL, "127.0.0.1", name, 1) }
	cdn.text("/data", "shared")
	web.app("/", `for (const origin of ["`+at("a.cdn.test")+`", "`+at("other.test")+`", "`+at("guarded.test")+`"]) say(await get(origin + "/data"))`)
	s := newSource(t, strings.Replace(web.URL, "127.0.0.1", "site.test", 1), "/",
		browser.Config{Wait: ready, Hosts: []string{"*.cdn.test", "other.test:1", "guarded.test"}},
		crawler.WithRequests(crawler.Requests{Header: http.Header{"X-Key": {"secret"}}}),
		crawler.WithNetwork(crawler.Network{
			PublicOnly: true, AllowAddresses: []string{"127.0.0.1"}, Dial: onlyTo(t, web, cdn),
			Hosts: map[string]string{"site.test": "127.0.0.1", "a.cdn.test": "127.0.0.1", "other.test": "127.0.0.1", "guarded.test": "127.0.0.2"},
		}))
	s.run()
	s.wantText("/", "shared unreachable unreachable")
	s.wantReason("/", crawler.ReasonIndexed, "other.test", "guarded.test")
	equal(t, "requests at the other host", len(cdn.got("/data")), 1)
	equal(t, "its configured header", cdn.got("/data")[0].Header.Get("X-Key"), "")
}

// onlyTo dials the sites, and fails the test for any other address.
func onlyTo(t *testing.T, sites ...*site) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		for _, s := range sites {
			if s.Listener.Addr().String() == address {
				return new(net.Dialer).DialContext(ctx, network, address)
			}
		}
		t.Errorf("%s was dialled", address)
		return nil, net.ErrClosed
	}
}

func TestProxyWithPassword(t *testing.T) {
	t.Parallel()
	slow(t)
	proxy, web := testenv.Squid(t), newSite(t)
	web.app("/", `say(await get("/data"))`)
	web.text("/data", "by proxy")
	s := newSource(t, web.URL, "/", browser.Config{Wait: ready},
		crawler.WithNetwork(crawler.Network{Proxy: crawler.Proxy{URL: proxy, User: testenv.User, Password: testenv.Password}}))
	s.run()
	s.wantText("/", "by proxy")
	equal(t, "through squid", strings.Contains(web.got("/data")[0].Header.Get("Via"), "squid"), true)
}

func TestUsualAddresses(t *testing.T) {
	t.Parallel()
	usualAddresses(t, browser.Chromium{})
}

// No socket is behind these names, so the pages can only have come by the transport.
func usualAddresses(t *testing.T, chromium browser.Chromium) {
	web := newSite(t)
	web.app("/", `say(location.origin); say(await get("https://api.example.com/data", {method: "PUT", headers: {"X-Trace": "1"}, body: new Blob(["sent"])}))`)
	web.handle("/data", func(w http.ResponseWriter, r *http.Request) {
		for _, name := range []string{"Origin", "Methods", "Headers"} {
			w.Header().Set("Access-Control-Allow-"+name, "*")
		}
		if r.Body != nil {
			_, _ = io.Copy(w, r.Body)
		}
	})
	s := newSource(t, "", "http://www.example.com/ https://secure.example.com/", browser.Config{Wait: ready, Hosts: []string{"api.example.com"}, Chromium: chromium},
		crawler.WithTransport(testenv.InMemory(web.ServeHTTP)))
	s.run()
	s.wantText("http://www.example.com/", "http://www.example.com sent")
	s.wantText("https://secure.example.com/", "https://secure.example.com sent")
}
