package advice

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/internal/weburl"
)

const (
	// enoughOfAShape is the number of documents from which on a shape is worth a word.
	enoughOfAShape = 20
	// maxShapes and maxSample bound the memory.
	maxShapes, maxSample = 1000, 500
	// sameBytes is by how much the texts of generated pages differ in length.
	sameBytes = 32
)

// shapes has the documents by the patterns of their URLs: one for each query parameter,
// and one for a path with several numbers in it, as a calendar has.
type shapes map[string]*shape

type shape struct {
	examples
	// parameter is its name, if the shape is that of one.
	parameter string
	sample    []page.Outline
}

var digits = regexp.MustCompile(`[0-9]+`)

func (s shapes) add(p *page.Page) {
	for _, param := range weburl.Params(p.Key) {
		name, _, _ := strings.Cut(param, "=")
		s.addTo(".*[?&]"+regexp.QuoteMeta(name)+"=.*", weburl.ParamName(param), p)
	}
	path := weburl.Path(p.Key)
	if strings.ContainsAny(path, "0123456789") && len(digits.FindAllStringIndex(path, 2)) == 2 {
		s.addTo(".*"+digits.ReplaceAllLiteralString(regexp.QuoteMeta(path), `\d+`), "", p)
	}
}

func (s shapes) addTo(pattern, parameter string, p *page.Page) {
	if s[pattern] == nil {
		if len(s) == maxShapes { // one that makes most of the documents soon comes again
			maps.DeleteFunc(s, func(_ string, rare *shape) bool { return rare.count < enoughOfAShape })
		}
		if len(s) == maxShapes {
			return
		}
		s[pattern] = &shape{parameter: parameter}
	}
	found := s[pattern]
	found.add(p)
	if len(found.sample) < maxSample && p.Last.Outline != (page.Outline{}) {
		found.sample = append(found.sample, p.Last.Outline)
	}
}

// generated reports whether a shape's pages are variants or fillers. A site's articles
// have one shape too, but titles and lengths of their own. If the site has next to
// nothing else, one of the two is enough for them.
func (s *shape) generated(others int) bool {
	if len(s.sample) < enoughOfAShape {
		return false
	}
	titles, sizes := map[int64]bool{}, []int{}
	for _, o := range s.sample {
		titles[o.Title] = true
		sizes = append(sizes, o.Size)
	}
	slices.Sort(sizes)
	n := len(sizes)
	sameTitles, sameSizes := 2*len(titles) <= n, sizes[n*9/10]-sizes[n/10] <= sameBytes
	if others < fewDocuments {
		return sameTitles && sameSizes
	}
	return sameTitles || sameSizes
}

func (s shapes) warnings(documents int) []string {
	for _, pattern := range slices.Sorted(maps.Keys(s)) {
		found := s[pattern]
		if most := 2*found.count > documents; !most || !found.generated(documents-found.count) {
			continue
		}
		warning := fmt.Sprintf("%d of %d documents have one shape of URL and look alike, such as %s; to leave them out, add `%s` to Scope.Exclude",
			found.count, documents, found.first.URL(), pattern)
		if found.parameter != "" {
			warning += fmt.Sprintf(", or %q to URLRules.DropParameters", found.parameter)
		}
		return []string{warning}
	}
	return nil
}
