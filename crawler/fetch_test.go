package crawler_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/spinne/spinne/crawler"
	ct "github.com/spinne/spinne/crawler/crawlertest"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/index"
)

func packed[W io.WriteCloser](text string, newWriter func(io.Writer) W) string {
	var out bytes.Buffer
	w := newWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestContentEncodings(t *testing.T) {
	const text = "hello, packed world"
	raw := func(w io.Writer) *flate.Writer { z, _ := flate.NewWriter(w, 5); return z }
	zst := func(w io.Writer) *zstd.Encoder { z, _ := zstd.NewWriter(w); return z }
	gz := packed(text, gzip.NewWriter)
	for _, tt := range []struct{ coding, body string }{
		{"gzip", gz}, {"X-Gzip", gz}, {"gzip", gz + "\n<!-- cached -->"}, {"gzip", text},
		{"gzip", packed(text[:5], gzip.NewWriter) + packed(text[5:], gzip.NewWriter)},
		{"deflate", packed(text, zlib.NewWriter)}, {"deflate", packed(text, raw)},
		{"br", packed(text, brotli.NewWriter)}, {"zstd", packed(text, zst)}, {"gzip, br", packed(gz, brotli.NewWriter)},
		{"identity", text}, {"none", text}, {"", text},
	} {
		scenario(t, func(w *world) {
			w.page("/", "/a", "/cut")
			w.Set("/a", ct.File("text/plain", tt.body).WithHeader("Content-Encoding", tt.coding))
			if tt.body != text && !strings.Contains(tt.body, "cached") {
				w.Set("/cut", ct.File("text/plain", tt.body[:len(tt.body)-6]).WithHeader("Content-Encoding", tt.coding))
			}
			w.run()
			w.wantIndexed("/ /a")
			w.equal(tt.coding, w.document("/a").Text, text)
		})
	}
}

func TestMediaTypes(t *testing.T) {
	scenario(t, func(w *world) {
		const markup = "<!doctype html><b>bold</b>"
		untyped := ct.Page{Header: http.Header{"Content-Type": nil}, Body: markup}
		w.page("/", "/untyped", "/wrong.html", "/latin", "/movie")
		w.Set("/untyped", untyped)
		w.Set("/wrong.html", ct.File("image/png", markup))
		w.Set("/latin", ct.File("Text/Plain;;charset=ISO-8859-1", "gr\xfcn"))
		var sent atomic.Int64
		w.Set("/movie", ct.File("video/mp4", strings.Repeat("\x00", 1<<20)))
		site := crawler.NewHTTPFetcher(w.Site)
		counting := crawler.FetcherFunc(func(ctx context.Context, req *crawler.Request) (*crawler.Response, error) {
			res, err := site.Fetch(ctx, req)
			if err == nil {
				res.Body = io.NopCloser(io.TeeReader(res.Body, writerFunc(func(p []byte) { sent.Add(int64(len(p))) })))
			}
			return res, err
		})
		w.with(crawler.WithTransport(nil), crawler.WithFetcher(counting))
		w.run()
		w.equal("sniffed", w.document("/untyped").Text, "bold")
		w.equal("charset", w.document("/latin").Text, "grün")
		w.wantReason("/wrong.html", crawler.ReasonUnsupportedType, "image/png")
		if w.wantReason("/movie", crawler.ReasonUnsupportedType, "video/mp4"); sent.Load() > 10<<10 {
			t.Errorf("%d bytes were downloaded", sent.Load())
		}

		w.with(crawler.WithRequests(crawler.Requests{DefaultType: "text/plain", TypeFromExtension: []string{`.*\.html`}}))
		w.run()
		w.equal("default type", w.document("/untyped").Text, markup)
		w.equal("by extension", w.document("/wrong.html").Text, "bold")
	})
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestSizeLimit(t *testing.T) {
	scenario(t, func(w *world) {
		const limit = 3 << 20 // past what is kept in memory while it arrives
		w.with(crawler.WithLimits(crawler.Limits{DocumentBytes: new(int64(limit)), MemoryBytes: 1 << 20}))
		w.page("/", "/exact", "/bomb")
		w.Set("/exact", ct.File("text/plain", strings.Repeat("x", limit)))
		w.Set("/bomb", ct.File("text/plain", packed(strings.Repeat("x", 2*limit), gzip.NewWriter)).WithHeader("Content-Encoding", "gzip"))
		w.run()
		for path, cut := range map[string]bool{"/exact": false, "/bomb": true} {
			doc := w.document(path)
			w.equal(path, fmt.Sprint(len(doc.Text), doc.Truncated), fmt.Sprint(limit, cut))
		}
		w.with(crawler.WithLimits(crawler.Limits{DocumentBytes: new(int64(0))}))
		w.run()
		w.equal("without a limit", len(w.document("/bomb").Text), 2*limit)
	})
}

func TestTooManyLinksMakeTheRunUnsound(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(4)
		w.run()
		w.with(crawler.WithLimits(crawler.Limits{Links: 2}))
		for range 2 { // also when the page answers 304
			w.wantMention(w.runTo(crawler.StatusPartial).Problems, "more than 2 links")
			w.wantIndexed("/ /p0 /p1 /p2 /p3")
		}
	})
}

func TestRetries(t *testing.T) {
	scenario(t, func(w *world) {
		w.with(crawler.WithPace(crawler.Pace{Delay: new(time.Duration(0))}))
		w.star(4)
		flaky := ct.Status(http.StatusBadGateway)
		flaky.Times = 3
		w.Break("/p0", flaky)
		w.Break("/p1", ct.Fault{Refuse: true})
		w.Break("/p2", ct.Status(http.StatusBadRequest))
		w.Break("/p3", ct.Fault{Hang: true})
		w.wantCounts(w.run(), "2 added, 3 failed")
		var gaps []time.Duration
		for i, attempts := 1, w.requestsFor("/p0"); i < len(attempts); i++ {
			gaps = append(gaps, attempts[i].Time.Sub(attempts[i-1].Time))
		}
		w.equal("back-off", gaps, []time.Duration{time.Second, 2 * time.Second, 4 * time.Second})
		w.equal("code", w.wantReason("/p1", crawler.ReasonConnect, "tried 4 times").Code, -2)
		w.equal("attempts at a 400", len(w.requestsFor("/p2")), 1)
		w.equal("code", w.wantReason("/p3", crawler.ReasonTimeout, "1m0s").Code, -4)

		w.with(crawler.WithRequests(crawler.Requests{Retries: new(0)}))
		w.run()
		w.equal("attempts without retries", len(w.requestsFor("/p1")), 1)
	})
}

func TestRetryAfter(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(3)
		limit := ct.Throttle(http.StatusTooManyRequests, 90*time.Second)
		limit.Times = 1
		w.Break("/p0", limit)
		w.wantCounts(w.run(), "4 added")
		asked := w.requestsFor("/p0")[0].Time
		w.equal("the host's next request", w.requestsFor("/p1")[0].Time.Sub(asked), 90*time.Second)

		w.Break("/p2", ct.Throttle(http.StatusTooManyRequests, 601*time.Second))
		w.wantCounts(w.run(), "3 unchanged, 1 failed")
		w.wantReason("/p2", crawler.ReasonHTTPError, "asked to wait 10m1s")
		w.equal("attempts", len(w.requestsFor("/p2")), 1)
	})
}

func TestHeadersStayHome(t *testing.T) {
	scenario(t, func(w *world) {
		requests := crawler.Requests{UserAgent: "bot/1", Header: http.Header{"x-api-key": {"secret"}, "Accept-Language": {"de"}}}
		w.with(crawler.WithRequests(requests), crawler.WithScope(crawler.Scope{Include: []string{".*"}}))
		w.page("/", "https://other.example/", "http://example.com/", "https://example.com:8443/", "/away")
		w.Set("/away", ct.Redirect("https://third.example/"))
		w.run()
		w.equal("requests", len(w.Requests()), 11)
		for _, r := range w.Requests() {
			home := strings.HasPrefix(r.URL, origin+"/")
			w.equal(r.URL, fmt.Sprint(r.Header.Get("User-Agent"), r.Header.Get("Accept-Language"), r.Header.Get("X-Api-Key") != ""), fmt.Sprint("bot/1de", home))
		}
		if printed := fmt.Sprintf("%v %+v %#v", requests, &requests, requests); strings.Contains(printed, "secret") {
			t.Errorf("the options print as %s", printed)
		}
	})
}

func TestPace(t *testing.T) {
	for _, queues := range []int{1, 3} {
		scenario(t, func(w *world) {
			w.with(crawler.WithPace(crawler.Pace{PerHost: 3, Queues: queues}))
			w.star(60)
			var mu sync.Mutex
			active, most := 0, 0
			for i := range 60 {
				w.Set(fmt.Sprint("/p", i), ct.Page{Handler: http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
					mu.Lock()
					active++
					most = max(most, active)
					mu.Unlock()
					time.Sleep(time.Second)
					mu.Lock()
					active--
					mu.Unlock()
					fmt.Fprint(rw, "text")
				})})
			}
			w.wantCounts(w.run(), "61 added")
			w.equal("most requests at once", most, 3)
			w.wantGaps(100 * time.Millisecond)
		})
	}
}

func TestSlowHostHoldsUpNoOther(t *testing.T) {
	scenario(t, func(w *world) {
		w.with(crawler.WithScope(crawler.Scope{Include: []string{".*"}}), crawler.WithPace(crawler.Pace{Workers: 4}),
			crawler.WithRequests(crawler.Requests{Retries: new(0)}))
		var links []string
		for i := range 40 {
			links = append(links, fmt.Sprint("https://slow.example/", i))
			w.Break(links[i], ct.Fault{Hang: true})
			w.page(fmt.Sprint("/chain", i), fmt.Sprint("/chain", i+1))
		}
		w.page("/", append(links, "/chain0")...)
		w.run()
		w.equal("time for a chain of 40 pages", w.requestsFor("/chain40")[0].Time.Sub(w.requestsFor("/chain0")[0].Time).Round(time.Millisecond), 40*100*time.Millisecond)
	})
}

type extractorFunc func(context.Context, *extract.Input) (*extract.Result, error)

func (f extractorFunc) Extract(ctx context.Context, in *extract.Input) (*extract.Result, error) {
	return f(ctx, in)
}
func (extractorFunc) Info() extract.Info { return extract.Default().Info() }

func TestAPageThatFailsCostsThatPageOnly(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(7)
		w.index.refuses = origin + "/p5"
		w.page("/p5", "/behind")
		w.page("/behind")
		var outcomes []crawler.Outcome
		w.with(crawler.WithObserver(func(o crawler.Outcome) { outcomes = append(outcomes, o) }),
			crawler.WithExtractor(extractorFunc(func(ctx context.Context, in *extract.Input) (*extract.Result, error) {
				switch short(in.URL) {
				case "/p0":
					panic("boom")
				case "/p1":
					<-ctx.Done()
					return nil, ctx.Err()
				}
				return extract.Default().Extract(ctx, in)
			})),
			crawler.WithDocumentHook(func(_ context.Context, doc *index.Document) error {
				switch short(doc.Key) {
				case "/p2":
					panic("bang")
				case "/p3":
					return errors.New("no luck")
				case "/p4":
					return fmt.Errorf("boring: %w", crawler.ErrDrop)
				}
				doc.Title, doc.Key = "changed", "elsewhere"
				return nil
			}))
		w.wantCounts(w.run(), "3 added, 5 failed")
		w.wantIndexed("/ /behind /p6")
		w.equal("title", w.document("/p6").Title, "changed")
		w.wantReason("/p0", crawler.ReasonExtractFailed, "boom")
		w.wantReason("/p1", crawler.ReasonTimeout, "extraction")
		w.wantReason("/p2", crawler.ReasonExtractFailed, "bang")
		w.wantReason("/p3", crawler.ReasonExtractFailed, "no luck")
		w.wantReason("/p4", crawler.ReasonDropped, "boring")
		w.wantReason("/p5", crawler.ReasonIndexFailed, "too ugly")
		w.equal("observed", len(outcomes), 9)
		w.equal("first change", outcomes[0].Change, crawler.ChangeAdded)

		w.index.refuses = ""
		w.wantCounts(w.run(), "1 added, 3 unchanged, 4 failed")
	})
}

func TestNetworkErrorsAreNamed(t *testing.T) {
	scenario(t, func(w *world) {
		w.with(crawler.WithoutRobots(), crawler.WithTransport(nil), crawler.WithFetcher(crawler.FetcherFunc(func(context.Context, *crawler.Request) (*crawler.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Name: "example.com", Err: "no such host", IsNotFound: true}}
		})))
		w.wantMention(w.runTo(crawler.StatusFailed).Problems, "the start URL https://example.com/ does not work: dial: lookup example.com: no such host")
		w.equal("code", w.wantReason("/", crawler.ReasonDNS, "").Code, -1)
	})
}

func TestHTTP2AndCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for transport, want := range map[http.RoundTripper]crawler.Reason{server.Client().Transport: crawler.ReasonIndexed, nil: crawler.ReasonTLS} {
		c, err := crawler.New("test", crawler.WithStartURLs(server.URL), crawler.WithIndexer(index.NewMemory()), crawler.WithoutRobots(), crawler.WithTransport(transport))
		if err != nil {
			t.Fatal(err)
		}
		preview, err := c.Preview(t.Context(), server.URL)
		if err != nil || preview.Outcome.Reason != want || want == crawler.ReasonIndexed && preview.Document.Text != "HTTP/2.0" {
			t.Errorf("want %s; got %+v, %v", want, preview, err)
		}
	}
}
