package visit

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/spinne/spinne/crawler/internal/folder"
	"github.com/spinne/spinne/crawler/internal/pace"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/index"
)

const filesAtOnce = 8

// readLocal is [Visitor.Page] for a file or folder. Its outcomes have the statuses that
// a web server would give.
func readLocal(ctx context.Context, v *Visitor, req FetchRequest) (r *Result) {
	defer req.Turn.Done(pace.Usage{})
	v.Requests.Add(1)
	var known string
	if req.Known != nil {
		known = req.Known.ETag
	}
	entry, err := v.Folders.Open(req.URL, known)
	switch {
	case errors.Is(err, folder.ErrGone):
		r = concluded(page.Outcome{Reason: page.Gone, Detail: err.Error(), Status: http.StatusNotFound})
	case errors.Is(err, folder.ErrSpecial):
		r = concluded(page.Outcome{Reason: page.UnsupportedType, Detail: err.Error()})
	case err != nil:
		r = concluded(page.Outcome{Reason: page.Connect, Detail: page.Line("it could not be read: "+err.Error(), detailBytes)})
	case known != "" && entry.Version == known:
		r = unchanged(http.StatusNotModified)
	case folder.IsFolder(req.URL):
		r = listing(req.URL, entry, v.MaxLinks)
	default:
		r = readFile(ctx, v, req, entry)
	}
	if entry.Private {
		r.Privacy = page.Private
	} else if err == nil {
		r.Privacy = page.Public
	}
	return r
}

func listing(url string, entry folder.Entry, maxLinks int) *Result {
	var links []page.Link
	for _, child := range entry.Children[:min(len(entry.Children), maxLinks)] {
		links = append(links, page.Link{URL: child})
	}
	return &Result{FetchResult: page.FetchResult{
		Outcome: page.Outcome{Status: http.StatusOK}, Document: &index.Document{URL: url}, Links: page.PackLinks(links),
		Content: page.LastContent{ETag: entry.Version, Hash: entry.Version, LinksCut: len(links) < len(entry.Children)},
	}}
}

func readFile(ctx context.Context, v *Visitor, req FetchRequest, entry folder.Entry) *Result {
	header := http.Header{"Etag": {entry.Version}, "Content-Length": {strconv.FormatInt(entry.Size, 10)}}
	header.Set("Last-Modified", entry.Modified.UTC().Format(http.TimeFormat))
	x := &exchange{Response: &Response{StatusCode: http.StatusOK, Header: header, Body: entry.Body}, ended: func(pace.Usage, error) {}}
	x.ctx, x.cancel = context.WithCancel(ctx)
	r := v.content(ctx, req, x)
	r.Suspect = "" // an empty file is no server's fault
	return r
}
