package relevance

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/spinne/spinne/index"
)

// A catalog knows which documents the queries' paths stand for.
type catalog struct {
	sources map[string]bool
	// pages has, for each path, the documents whose URLs end in it.
	pages map[string][]page
}

type page struct {
	source, key string
	depth       int // of the root below which it has the path
}

func readCatalog(ctx context.Context, idx index.Searcher, queries []Query) (catalog, error) {
	c := catalog{sources: map[string]bool{}, pages: map[string][]page{}}
	for _, q := range queries {
		for target := range q.Gains {
			path, _ := split(target)
			c.pages[path] = nil
		}
	}
	for doc, err := range idx.ScanUnrestricted(ctx, "") {
		if err != nil {
			return c, err
		}
		c.sources[doc.Source] = true
		path, _ := split(doc.URL)
		for depth, more := 0, true; more; depth++ {
			if pages, wanted := c.pages[path]; wanted {
				c.pages[path] = append(pages, page{doc.Source, doc.Key, depth})
			}
			_, path, more = strings.Cut(path, "/")
		}
	}
	return c, nil
}

// find returns the documents of some sources, or of all, that have a path below
// the highest root. So index.html is not library/index.html.
func (c catalog) find(path string, sources []string) []page {
	pages := slices.DeleteFunc(slices.Clone(c.pages[path]), func(p page) bool {
		return len(sources) > 0 && !slices.Contains(sources, p.source)
	})
	if len(pages) == 0 {
		return nil
	}
	highest := slices.MinFunc(pages, func(a, b page) int { return a.depth - b.depth })
	return slices.DeleteFunc(pages, func(p page) bool { return p.depth > highest.depth })
}

// split returns the path or URL of a target and its fragment, in one spelling.
// A fragment that is an application's route belongs to the path.
func split(target string) (path, fragment string) {
	target = strings.TrimSpace(target)
	path, fragment, _ = strings.Cut(target, "#")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") {
		path, fragment = target, ""
	}
	if path == "" || strings.HasSuffix(path, "/") {
		path += "index.html"
	}
	return unescape(strings.TrimPrefix(path, "/")), unescape(fragment)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
