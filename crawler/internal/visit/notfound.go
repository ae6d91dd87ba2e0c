package visit

import (
	"context"
	"net/http"
	"strings"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/standin"
	"github.com/spinne/spinne/internal/weburl"
)

const inventedName = "spinne-no-such-page-4f7a"

// gone returns the result for a page that answers 200, and is a 404.
func gone(why string) page.FetchResult {
	return page.FetchResult{Outcome: page.Outcome{Reason: page.Gone, Detail: "the server answered 200, but " + why, Status: http.StatusOK}}
}

// goneIfInvented makes a 404 of a page that has the words of one, if an invented URL
// beside it gets the same answer. A run invents one URL for each origin.
func goneIfInvented(ctx context.Context, v *Visitor, url string, r *Result) {
	if !r.Face.MayBeGone || ctx.Value(inventing{}) != nil {
		return
	}
	v.Free(r) // or all memory might wait for the invented page
	origin, path := weburl.Origin(url), weburl.Path(url)
	invented := v.invented.Get(origin, 1<<20, func() (*Result, int64) {
		folder := path[:max(strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/'), 0)+1]
		result := v.FetchWithRetries(context.WithValue(ctx, inventing{}, true), FetchRequest{URL: origin + folder + inventedName})
		v.Free(result)
		return &Result{FetchResult: page.FetchResult{Face: result.Face, Content: result.Content}}, int64(len(result.Face.Text))
	})
	own, other := r.Look(), invented.Look()
	if own.Loose != 0 && own.Loose == other.Loose && own.Outline.Title == other.Outline.Title {
		r.FetchResult = gone("it says that there is no such page, just as an invented URL does; " + standin.ToKeep)
	}
}

// inventing marks the context of the request for an invented URL.
type inventing struct{}
