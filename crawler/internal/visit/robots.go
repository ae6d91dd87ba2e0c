package visit

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/spinne/spinne/crawler/internal/pace"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/recent"
	"github.com/spinne/spinne/internal/weburl"
	"github.com/spinne/spinne/robots"
)

const (
	robotsLife        = 24 * time.Hour // RFC 9309, 2.4
	robotsFailureLife = 10 * time.Minute
	robotsHops        = 5 // RFC 9309, 2.3.1.2
	robotsOrigins     = 2048
)

// Robots is what one origin's robots.txt says to this crawler.
type Robots struct {
	// Sitemaps are clean URLs.
	Sitemaps []string
	// Failure is set if the origin cannot be crawled for now.
	Failure page.Outcome
	// Withheld says that there may be a file, which the server did not give. That
	// allows everything, but says nothing about sitemaps.
	Withheld bool

	group   *robots.Group // nil allows everything
	expires time.Time
}

// A RobotsMemory keeps each origin's robots.txt from one run to the next.
type RobotsMemory interface {
	// Has reports whether an origin had a file.
	Has(ctx context.Context, origin string) (bool, error)
	// Remember takes a file, which is empty if there is none.
	Remember(ctx context.Context, origin string, file []byte) error
	// Recall returns the last file of an origin that has withheld it or sent a page in
	// its place, unless that is to be believed.
	Recall(ctx context.Context, origin string, withheld bool) ([]byte, error)
}

type robotsCache struct {
	mu     *sync.Mutex
	known  *recent.Map[*Robots]
	flight *singleflight.Group
}

func newRobotsCache() robotsCache {
	return robotsCache{new(sync.Mutex), recent.New[*Robots](robotsOrigins), new(singleflight.Group)}
}

func (c robotsCache) get(origin string) *Robots {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r, ok := c.known.Get(origin); ok && time.Now().Before(r.expires) {
		return r
	}
	return nil
}

func (c robotsCache) put(origin string, r *Robots) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known.Put(origin, r)
}

// ForgetRobots has the robots.txt that governs a URL read anew.
func (v *Visitor) ForgetRobots(url string) { v.robots.put(weburl.Origin(url), &Robots{}) }

// Robots returns the robots.txt that governs a URL, and fetches it if need be.
func (v *Visitor) Robots(ctx context.Context, url string) *Robots {
	origin := weburl.Origin(url)
	r, _, _ := v.robots.flight.Do(origin, func() (any, error) {
		r := v.robots.get(origin)
		if r == nil {
			r = v.readRobots(ctx, origin)
			if ctx.Err() == nil {
				v.robots.put(origin, r)
			}
		}
		return r, nil
	})
	return r.(*Robots)
}

// Forbids returns the zero outcome for a URL that may be fetched. known is false
// if [Visitor.Robots] must be called first.
func (v *Visitor) Forbids(url string) (o page.Outcome, known bool) {
	o = v.holds.of(url)
	if v.IgnoreRobots || o.Reason != "" {
		return o, true
	}
	r := v.robots.get(weburl.Origin(url))
	if r == nil {
		return o, false
	}
	return r.forbids(url), true
}

// forbids is like Forbids, and waits for robots.txt.
func (v *Visitor) forbids(ctx context.Context, url string) page.Outcome {
	if v.IgnoreRobots {
		return page.Outcome{}
	}
	return v.Robots(ctx, url).forbids(url)
}

func (r *Robots) forbids(url string) page.Outcome {
	if r.group == nil {
		return r.Failure
	}
	requested, _ := weburl.CutRoute(url)
	verdict := r.group.Test(requested)
	if verdict.Allowed {
		return page.Outcome{}
	}
	return page.Outcome{
		Reason: page.RobotsDisallowed,
		Detail: fmt.Sprintf("line %d of %s/robots.txt forbids it: %s", verdict.Line, weburl.Origin(url), page.Line(verdict.Rule, detailBytes)),
	}
}

// AllowanceFor returns the pace for a URL's host, with its Crawl-delay if known.
func (v *Visitor) AllowanceFor(url string) pace.Allowance {
	a := v.Allowance
	a.CrawlDelay = v.CrawlDelay(url)
	return a
}

// CrawlDelay returns the Crawl-delay for a URL, as far as it is known and obeyed.
func (v *Visitor) CrawlDelay(url string) time.Duration {
	if r := v.robots.get(weburl.Origin(url)); !v.IgnoreRobots && r != nil && r.group != nil {
		return r.group.CrawlDelay()
	}
	return 0
}

func (v *Visitor) readRobots(ctx context.Context, origin string) *Robots {
	url := origin + "/robots.txt"
	unreachable := func(status int, detail string) *Robots {
		return &Robots{
			Failure: page.Outcome{Reason: page.RobotsUnreachable, Detail: detail, Status: status},
			expires: time.Now().Add(robotsFailureLife),
		}
	}
	anywhere := func(_, _ string) bool { return true } // RFC 9309, 2.3.1.2
	f, o := v.Download(ctx, url, v.RobotsBytes+1, robotsHops, anywhere)
	if missing := o.Reason == page.Gone || (o.Reason == "" && f.Body.size == 0); missing && v.KnownRobots != nil {
		// Its rules would go, and so would the pages that only its sitemaps list.
		known, err := v.KnownRobots.Has(ctx, origin)
		if known {
			f.Body.Close()
			err = v.AwaitSecondAsking(ctx, time.Now())
			f, o = v.Download(ctx, url, v.RobotsBytes+1, robotsHops, anywhere)
		}
		if err != nil {
			f.Body.Close()
			v.Abort(err)
			return unreachable(0, err.Error())
		}
	}
	if Unavailable(o) {
		return unreachable(o.Status, url+" could not be read: "+o.Detail)
	}
	defer f.Body.Close()
	var data []byte // none allows everything
	var err error
	if o.Reason == "" {
		data, err = f.Body.Bytes()
	}
	if err != nil {
		return unreachable(0, url+" could not be read: "+err.Error())
	}
	r := &Robots{expires: time.Now().Add(robotsLife), Withheld: o.Status/100 == 4 && o.Reason != page.Gone}
	switch standsIn := o.Status/100 == 2 || isPage(data); {
	case v.KnownRobots == nil:
	case r.Withheld || standsIn:
		data, err = v.KnownRobots.Recall(ctx, origin, r.Withheld)
	default:
		err = v.KnownRobots.Remember(ctx, origin, data)
	}
	if err != nil {
		v.Abort(err)
		return unreachable(0, err.Error())
	}
	file := robots.Parse(robots.Cut(data, int(v.RobotsBytes)))
	r.group = file.For(v.agent)
	if delay := r.group.CrawlDelay(); delay > v.MaxCrawlDelay && !v.IgnoreRobots {
		return unreachable(0, fmt.Sprintf("%s asks for a Crawl-delay of %v, which is over the limit of %v", url, delay, v.MaxCrawlDelay))
	}
	for _, ref := range file.Sitemaps() {
		if sitemap, err := weburl.Clean(f.URL, ref); err == nil {
			r.Sitemaps = append(r.Sitemaps, sitemap)
		}
	}
	return r
}

var (
	robotsLine = regexp.MustCompile(`(?im)^\W*(user-?agent|(dis)?allow|sitemap|crawl-delay)\s*:`)
	otherLine  = regexp.MustCompile(`(?m)^[ \t]*[<{\w]`)
)

// isPage reports whether a robots.txt has text, and no line of its own kind.
func isPage(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && otherLine.Match(data) && !robotsLine.Match(data)
}
