package visit

import (
	"context"
	"sync"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/recent"
	"github.com/spinne/spinne/crawler/internal/standin"
)

// targets remembers the faces of the pages at which redirects have ended lately, so
// that a maintenance page is asked for once.
type targets struct {
	mu    sync.Mutex
	faces *recent.Map[page.Face]
}

func (t *targets) get(url string) (page.Face, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.faces.Get(url)
}

func (t *targets) put(face page.Face) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faces.Put(face.URL, face)
}

// FollowRedirectCycle follows the redirect in first, through URLs that may lets pass,
// to see whether it comes back, as one does that goes to fetch a cookie. If so it
// returns the page's second answer. Otherwise it returns first, which gets the face of
// its target if the redirect is temporary.
func (v *Visitor) FollowRedirectCycle(ctx context.Context, req FetchRequest, first *Result, may func(url string) bool) *Result {
	next := first.Content.Redirect
	if next == "" {
		return first
	}
	var face page.Face
	for range v.MaxRedirects {
		if v.URLs.Key(next) == v.URLs.Key(req.URL) {
			v.Free(first)
			req.Turn = nil
			return v.Page(ctx, req)
		}
		face, next = hop(ctx, v, next, may)
		if next == "" {
			break
		}
	}
	if first.RedirectsForNow() && !v.ErrorPages.Except.MatchURL(req.URL) {
		first.Face = face
	}
	return first
}

// hop returns where a URL redirects to, or else its face.
func hop(ctx context.Context, v *Visitor, url string, may func(url string) bool) (face page.Face, next string) {
	if face, ok := v.targets.get(url); ok {
		return face, ""
	}
	if !may(url) {
		return page.Face{URL: url, Locked: standin.Locked(url, false)}, ""
	}
	r := v.FetchWithRetries(ctx, FetchRequest{URL: url})
	v.Free(r)
	if r.Content.Redirect != "" {
		return page.Face{}, r.Content.Redirect
	}
	face, reason := r.Face, r.Outcome.Reason
	face.URL = url
	face.Locked = face.Locked || reason == page.AccessDenied || standin.Locked(url, reason != page.RobotsDisallowed)
	v.targets.put(face)
	return face, ""
}
