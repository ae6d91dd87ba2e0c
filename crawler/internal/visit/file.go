package visit

import (
	"context"
	"fmt"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/internal/weburl"
)

// A File is a download that is not a page: a robots.txt or a sitemap.
type File struct {
	// URL is where the redirects ended.
	URL  string
	Body *Spool
}

// Download fetches up to limit bytes from a clean URL, with retries, following
// up to hops redirects to URLs that may lets pass. If that gives no content, the
// outcome says why.
func (v *Visitor) Download(ctx context.Context, url string, limit int64, hops int, may func(from, to string) bool) (File, page.Outcome) {
	f := File{URL: url}
	for hop := 0; ; hop++ {
		var failure *page.FetchResult
		var location string
		v.retry(ctx, func() *page.FetchResult {
			f.Body, location, failure = v.downloadOnce(ctx, f.URL, limit)
			return failure
		})
		if failure != nil {
			return f, failure.Outcome
		}
		if f.Body != nil {
			return f, page.Outcome{}
		}
		target, err := weburl.Clean(f.URL, location)
		switch {
		case err != nil:
			return f, page.Outcome{Reason: page.BadURL, Detail: "it redirects to an address that is " + err.Error()}
		case hop == hops:
			return f, page.Outcome{Reason: page.RedirectLoop, Detail: fmt.Sprintf("it redirects more than %d times", hops)}
		case !may(f.URL, target):
			return f, page.Outcome{Reason: page.OutOfScope, Detail: "it redirects out of scope, to " + page.Line(target, detailBytes)}
		}
		f.URL = target
	}
}

func (v *Visitor) downloadOnce(ctx context.Context, url string, limit int64) (body *Spool, location string, failure *page.FetchResult) {
	x, failure := v.send(ctx, url, "", nil, nil)
	if failure != nil {
		return nil, "", failure
	}
	if !isContent(x.StatusCode) {
		defer x.discard()
		if location = x.Header.Get("Location"); location != "" && isRedirect(x.StatusCode) {
			return nil, location, nil
		}
		return nil, "", v.refusal(url, x.Response)
	}
	defer x.close()
	body = newSpool()
	if err := body.fill(x.Body, limit); err != nil {
		body.Close()
		return nil, "", v.failure(x.ctx, err, true)
	}
	return body, "", nil
}
