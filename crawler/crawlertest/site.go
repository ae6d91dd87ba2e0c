// Package crawlertest has a fake web site, fakes that fail on demand, and the
// suites that every [crawler.Storage] and [crawler.Fetcher] must pass.
//
// To test an application without a network, give its crawler a [Site] and the index
// of index.NewMemory. Under [testing/synctest], delays and retries take no time.
package crawlertest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing/iotest"
	"time"

	"github.com/spinne/spinne/internal/weburl"
)

// A Site is a set of web servers in memory. Give it to a crawler with
// [crawler.WithTransport]. It needs no socket, works under [testing/synctest], and
// may be edited at any time.
//
// Its methods take a path on the site's own origin, or an absolute URL on any. A
// URL without a page answers 404.
type Site struct {
	origin string

	mu       sync.Mutex
	pages    map[string]Page
	faults   map[string]Fault
	requests []Request
}

// A Page is what a [Site] answers for one URL.
type Page struct {
	// Status is 200 if zero.
	Status int
	// Header is added to the answer. Content-Type is HTML in UTF-8 unless it is
	// set here; a nil value leaves it out.
	Header http.Header
	Body   string
	// NoETag leaves out the ETag that is otherwise derived from Header and Body.
	NoETag bool
	// Modified, if set, is sent as Last-Modified.
	Modified time.Time
	// Handler, if set, answers in place of all the above.
	Handler http.Handler
}

// HTML returns a page with a title, some text and links.
func HTML(title, text string, links ...string) Page {
	var body strings.Builder
	fmt.Fprintf(&body, "<!doctype html><html><head><title>%s</title></head><body><p>%s</p>", html.EscapeString(title), html.EscapeString(text))
	for _, link := range links {
		fmt.Fprintf(&body, `<a href="%s"></a>`, html.EscapeString(link))
	}
	return Page{Body: body.String() + "</body></html>"}
}

// File returns a page of the given Content-Type.
func File(contentType, body string) Page {
	return Page{Header: http.Header{"Content-Type": {contentType}}, Body: body}
}

// Redirect returns a page that redirects permanently.
func Redirect(to string) Page {
	return Page{Status: http.StatusMovedPermanently, Header: http.Header{"Location": {to}}}
}

// WithHead returns an [HTML] page with more markup in its head.
func (p Page) WithHead(markup string) Page {
	p.Body = strings.Replace(p.Body, "</head>", markup+"</head>", 1)
	return p
}

// WithHeader returns the page with one more header.
func (p Page) WithHeader(name, value string) Page {
	if p.Header = p.Header.Clone(); p.Header == nil {
		p.Header = http.Header{}
	}
	p.Header.Add(name, value)
	return p
}

// A Fault is something that goes wrong with requests. The first of Refuse, Hang,
// Answer, CutBody and EndEarly that is set applies.
type Fault struct {
	// Delay comes before anything else.
	Delay time.Duration
	// Refuse refuses the connection. Hang never answers.
	Refuse, Hang bool
	// Answer is served in place of the page.
	Answer *Page
	// CutBody drops the connection halfway through the body, and confirms no validator.
	CutBody bool
	// EndEarly is like CutBody, for an answer without a Content-Length: the body just
	// ends, with no error and under its true validators.
	EndEarly bool
	// After is how many requests pass before the fault begins.
	After int
	// Times is for how many requests the fault lasts; until it is healed if zero.
	Times int
	// Until, if set, is when it heals by itself.
	Until time.Time
}

// Status returns the fault of answering with the given status.
func Status(status int) Fault { return Fault{Answer: &Page{Status: status}} }

// Everything stands for all URLs in [Site.Break] and [Site.Heal].
const Everything = "*"

// A Request is one entry in a site's log.
type Request struct {
	URL    string
	Header http.Header
	Time   time.Time
	// Status is 0 while there is no answer, and if none came.
	Status int
}

// NewSite returns an empty site at an origin such as "https://example.com".
func NewSite(origin string) *Site {
	return &Site{origin: origin, pages: map[string]Page{}, faults: map[string]Fault{}}
}

// URL returns the absolute URL of a path. It panics if there is none.
func (s *Site) URL(path string) string {
	if path == Everything {
		return path
	}
	url, err := weburl.Clean(s.origin, path)
	if err != nil {
		panic(fmt.Sprintf("crawlertest: %q on %q: %v", path, s.origin, err))
	}
	return url
}

// Set adds or replaces a page.
func (s *Site) Set(path string, p Page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[s.URL(path)] = p
}

// Remove makes a URL answer 404.
func (s *Site) Remove(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pages, s.URL(path))
}

// Break gives a URL, or [Everything], a fault. That of the URL comes first.
func (s *Site) Break(path string, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[s.URL(path)] = f
}

// Heal ends the fault of a URL, or with [Everything] all faults.
func (s *Site) Heal(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if path == Everything {
		clear(s.faults)
	}
	delete(s.faults, s.URL(path))
}

// Requests returns the log, oldest first.
func (s *Site) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ClearRequests empties the log.
func (s *Site) ClearRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// receive logs a request, and returns how it is to be answered.
func (s *Site) receive(req *http.Request) (p Page, f Fault, answered func(status int)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	url := req.URL.String()
	if _, known := s.pages[url]; !known { // a known URL is clean, and cleaning is slow
		url = s.URL(url)
	}
	p, ok := s.pages[url]
	if !ok {
		p.Status = http.StatusNotFound
	}
	f = s.faultOf(url)
	at, header := len(s.requests), req.Header.Clone()
	entry := Request{URL: url, Header: header, Time: time.Now()}
	s.requests = append(s.requests, entry)
	return p, f, func(status int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if at < len(s.requests) && s.requests[at].URL == url && s.requests[at].Time.Equal(entry.Time) {
			s.requests[at].Status = status
		}
	}
}

// faultOf returns the fault that a request meets, and counts the request.
func (s *Site) faultOf(url string) Fault {
	if _, own := s.faults[url]; !own {
		url = Everything
	}
	f, ok := s.faults[url]
	rest := f
	switch {
	case !ok, !f.Until.IsZero() && !time.Now().Before(f.Until):
		return Fault{}
	case f.After > 0:
		rest.After--
		f = Fault{}
	case f.Times == 1:
		delete(s.faults, url)
		return f
	case f.Times > 1:
		rest.Times--
	}
	s.faults[url] = rest
	return f
}

// RoundTrip implements [http.RoundTripper].
func (s *Site) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	p, f, answered := s.receive(req)
	if err := f.hold(req.Context()); err != nil {
		return nil, err
	}
	if f.Answer != nil {
		p = *f.Answer
	}
	w := httptest.NewRecorder()
	w.Header().Set("Date", time.Now().UTC().Format(http.TimeFormat))
	served := req.Clone(req.Context())
	if f.CutBody || f.EndEarly {
		served.Header.Del("If-None-Match")
		served.Header.Del("If-Modified-Since")
	}
	p.serve(w, served)
	res := w.Result()
	res.Request = req
	switch half := io.LimitReader(res.Body, int64(w.Body.Len()/2)); {
	case f.Answer != nil:
	case f.CutBody:
		res.Body = io.NopCloser(io.MultiReader(half, iotest.ErrReader(io.ErrUnexpectedEOF)))
	case f.EndEarly:
		res.Body, res.ContentLength, res.Close = io.NopCloser(half), -1, true
		res.Header.Del("Content-Length")
	}
	answered(res.StatusCode)
	return res, nil
}

// hold does what the fault does before an answer.
func (f Fault) hold(ctx context.Context) error {
	if f.Delay > 0 {
		select {
		case <-time.After(f.Delay):
		case <-ctx.Done():
		}
	}
	if f.Hang && !f.Refuse {
		<-ctx.Done()
	}
	if f.Refuse {
		return errors.Join(ctx.Err(), &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED})
	}
	return ctx.Err()
}

func (p Page) serve(w http.ResponseWriter, req *http.Request) {
	if p.Handler != nil {
		p.Handler.ServeHTTP(w, req)
		return
	}
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	maps.Copy(h, p.Header.Clone())
	if p.Status != 0 && p.Status != http.StatusOK {
		w.WriteHeader(p.Status)
		_, _ = io.WriteString(w, p.Body)
		return
	}
	if !p.NoETag && h.Get("ETag") == "" {
		h.Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(fmt.Append(nil, p.Header, p.Modified.Unix(), p.Body))))
	}
	http.ServeContent(w, req, "", p.Modified, strings.NewReader(withRequestID(p.Body)))
}
