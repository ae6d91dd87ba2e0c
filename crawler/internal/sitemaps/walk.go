// Package sitemaps reads a source's sitemaps with all their children, and says
// which of them could not be read.
package sitemaps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/internal/weburl"
	"github.com/spinne/spinne/sitemap"
)

// A Root is a sitemap that no index led to.
type Root struct {
	URL string
	// Discovered says that robots.txt named it.
	Discovered bool
	// File is the sitemap, if it has been downloaded. The walk closes it.
	File visit.File
}

// A Result is what became of one sitemap.
type Result struct {
	URL string
	// FinalURL is where its redirects ended.
	FinalURL string
	Root     Root
	// FoundOn is the index that listed it.
	FoundOn string
	// Failure has a reason if the sitemap was not read to its end. Missing says
	// that there is simply no sitemap there.
	Failure page.Outcome
	Missing bool
	// Pages and Children count its entries. Warnings are a few of the reader's.
	Pages, Children int
	Warnings        []string
}

// A Walker makes one pass over sitemaps, each of which it reads once.
type Walker struct {
	Visitor  *visit.Visitor
	Folder   string
	MaxDepth int
	// InScope reports whether a sitemap on another host may be requested.
	InScope func(url string) bool
	// Entry and Done are told each page's entry, and each sitemap's end. An
	// error from either ends the walk.
	Entry func(url string, l page.Listing) error
	Done  func(Result) error

	seen map[string]bool
}

// A node is a sitemap that is to be read.
type node struct {
	url, parent string
	depth       int
	// acl and aclError are those of the index entries above.
	acl      acl.ACL
	aclError string
}

const (
	maxWarnings = 3
	// maxSitemaps bounds indexes that generate children without end.
	maxSitemaps = 200_000
)

// Walk reads a sitemap and its children.
func (w *Walker) Walk(ctx context.Context, root Root) error {
	defer root.File.Body.Close()
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	for queue := []node{{url: root.URL}}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		id := n.url + " " + n.acl.Key() + n.aclError
		if w.seen[id] {
			continue
		}
		w.seen[id] = true
		result := Result{URL: n.url, FinalURL: n.url, Root: root, FoundOn: n.parent}
		children, err := w.read(ctx, n, &result)
		if len(w.seen)+len(queue)+len(children) > maxSitemaps {
			children, result.Failure = nil, failure(fmt.Sprintf("with its children the source would have more than %d sitemaps", maxSitemaps))
		}
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = w.Done(result)
		}
		if err != nil {
			return err
		}
		queue = append(queue, children...)
	}
	return nil
}

func failure(detail string) page.Outcome {
	return page.Outcome{Reason: page.ExtractFailed, Detail: page.Line(detail, 500)}
}

// Check tells quickly whether a sitemap is there, by its beginning.
func (w *Walker) Check(ctx context.Context, url string) page.Outcome {
	result := Result{Root: Root{URL: url}}
	body, done := w.open(ctx, node{url: url}, &result, 64<<10)
	if body == nil {
		return result.Failure
	}
	defer done()
	for _, err := range sitemap.Read(body, sitemap.Options{URL: url}) {
		if errors.Is(err, sitemap.ErrEmpty) || errors.Is(err, sitemap.ErrNotSitemap) {
			return failure(err.Error())
		}
		break
	}
	return page.Outcome{}
}

func (w *Walker) may(from, to string) bool {
	return !IsFile(to) && (IsFile(from) || scope.Twins(from, to) || w.InScope(to))
}

// open returns the body of a sitemap, or else sets the result's failure.
func (w *Walker) open(ctx context.Context, n node, result *Result, limit int64) (body io.Reader, done func()) {
	switch {
	case n.depth > w.MaxDepth:
		result.Failure = page.Outcome{Reason: page.TooDeep, Detail: fmt.Sprintf("sitemap indexes nest more than %d deep", w.MaxDepth)}
		return nil, nil
	case IsFile(n.url) && (n.parent == "" || IsFile(n.parent)):
		f, err := open(w.Folder, n.url)
		if err != nil {
			result.Failure = failure(err.Error())
			return nil, nil
		}
		return f, func() { f.Close() }
	}
	url, err := weburl.Clean("", n.url)
	if err != nil {
		result.Failure = page.Outcome{Reason: page.BadURL, Detail: "it is " + err.Error()}
		return nil, nil
	}
	if n.parent != "" && !w.may(n.parent, url) {
		result.Failure = page.Outcome{Reason: page.OutOfScope, Detail: "it is on another host than its index; include it in the scope to have it read"}
		return nil, nil
	}
	f := result.Root.File
	if n.parent != "" || f.Body == nil {
		if f, result.Failure = w.Visitor.Download(ctx, url, limit, w.Visitor.MaxRedirects, w.may); result.Failure.Reason != "" {
			o := result.Failure
			result.Missing = !o.Reason.Failing() || o.Reason == page.DNS || (o.Status/100 == 4 && !visit.Unavailable(o))
			return nil, nil
		}
	}
	result.FinalURL = f.URL
	if f.Body.Cut && limit == w.Visitor.SitemapBytes {
		f.Body.Close()
		result.Failure = failure(fmt.Sprintf("%v: the limit is %d bytes", sitemap.ErrTooLarge, limit))
		return nil, nil
	}
	return f.Body.Reader(), f.Body.Close
}

func (w *Walker) read(ctx context.Context, n node, result *Result) (children []node, err error) {
	body, done := w.open(ctx, n, result, w.Visitor.SitemapBytes)
	if body == nil {
		return nil, nil
	}
	defer done()
	blank := false
	for e, err := range sitemap.Read(body, sitemap.Options{URL: result.FinalURL, MaxBytes: w.Visitor.SitemapBytes}) {
		if err != nil {
			result.Failure = failure(err.Error())
			result.Missing = errors.Is(err, sitemap.ErrEmpty) || errors.Is(err, sitemap.ErrNotSitemap)
			break
		}
		for _, warning := range e.Warnings[:min(len(e.Warnings), maxWarnings-len(result.Warnings))] {
			result.Warnings = append(result.Warnings, page.Line(warning, 300))
		}
		l := listing(e, n, result.Root)
		switch {
		case e.URL == "" && e.Kind == sitemap.Child:
			result.Failure = failure("one of the sitemaps that it lists has no address")
		case e.URL == "":
			blank = true
		case e.Kind == sitemap.Child:
			if result.Children++; len(children) <= maxSitemaps {
				children = append(children, node{e.URL, result.FinalURL, n.depth + 1, l.ACL, l.ACLError})
			}
		default:
			result.Pages++
			if err := errors.Join(ctx.Err(), w.Entry(e.URL, l)); err != nil {
				return nil, err
			}
		}
	}
	if blank && result.Pages == 0 && result.Failure.Reason == "" {
		result.Failure = failure("none of its entries has an address")
	}
	return children, nil
}

func listing(e *sitemap.Entry, n node, root Root) page.Listing {
	l := page.Listing{
		File: n.url, Discovered: root.Discovered,
		LastMod: e.LastMod, DateOnly: e.LastModDateOnly, Published: e.Published,
		Priority: int(math.Round(100 * (e.Priority - 0.5))), Fields: e.Fields, ACL: e.ACL, ACLError: n.aclError,
	}
	if root.URL != n.url {
		l.Root = root.URL
	}
	if interval, ok := e.ChangeFreq.Interval(); ok {
		l.Interval = &interval
	} else if e.ChangeFreq == sitemap.Never {
		l.Interval = new(page.Never)
	}
	if e.ACLErr != nil {
		l.ACLError = page.Line(e.ACLErr.Error(), 300)
	}
	if l.ACL == nil {
		l.ACL = n.acl
	} else if n.acl != nil {
		l.ACL = l.ACL.And(n.acl)
	}
	return l
}

// Suspect reports whether a URL looks like that of a sitemap.
func Suspect(url string) bool {
	path := strings.ToLower(weburl.Path(url))
	return slices.ContainsFunc([]string{".xml", ".gz", ".rss", ".atom"}, func(ext string) bool { return strings.HasSuffix(path, ext) }) ||
		strings.Contains(path, "sitemap") && !strings.HasSuffix(path, ".html") && !strings.HasSuffix(path, ".htm")
}
