package sweep

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/recent"
	"github.com/spinne/spinne/internal/weburl"
)

// enoughTwins is how many pairs it takes to blame a parameter.
const enoughTwins = 3

// tokens finds the query parameters that hold a new token in every run. Such a run
// adds pages that differ from unreached ones in that one value, and say the same.
type tokens struct {
	// seen has, for each page without one of its parameters, whether it was added.
	seen  *recent.Map[bool]
	twins map[string]int
}

func newTokens() tokens { return tokens{recent.New[bool](1 << 14), map[string]int{}} }

func (t tokens) add(p *page.Page, run int64) {
	added := p.ChangeIn(run) == page.Added
	if !p.Doc.Present || (p.Reached(run) && !added) || p.Last.Outline == (page.Outline{}) {
		return
	}
	params := weburl.Params(p.Key)
	path, _, _ := strings.Cut(p.Key, "?")
	for i, param := range params[:min(len(params), 16)] {
		name := weburl.ParamName(param)
		rest := slices.Concat(params[:i], params[i+1:], []string{name, path, strconv.FormatInt(p.Last.Outline.Text, 36)})
		key := strings.Join(rest, "&")
		if wasAdded, ok := t.seen.Get(key); ok && wasAdded != added {
			t.twins[name]++
		}
		t.seen.Put(key, added)
	}
}

// names returns the parameters.
func (t tokens) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.twins)), func(name string) bool { return t.twins[name] < enoughTwins })
}
