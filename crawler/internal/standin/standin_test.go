package standin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/extract"
)

func TestAPagesOwnWords(t *testing.T) {
	article := strings.Repeat("A server may send this for many reasons. ", 30)
	for _, c := range []struct {
		title, text string
		links       []string
		gone        bool
		sign        page.Sign
	}{
		{"404 Not Found", "Not Found\nThe requested URL was not found on this server.", nil, true, page.NoSign},
		{"Page not found – Acme", "Try the search.", nil, true, page.NoSign},
		{"Acme", "Home Blog\nAcme\nOops! That page can’t be found. Try the search.", []string{"Home", "Blog"}, true, page.NoSign},
		{"Seite nicht gefunden | Stadt", strings.Repeat("Rathaus ", 200), strings.Fields(strings.Repeat("Rathaus ", 200)), true, page.NoSign},
		{"404 Not Found", article, nil, false, page.NoSign},
		{"How to fix 404 Not Found", "Check the address.", nil, false, page.NoSign},
		{"Status codes", "404 Not Found\n500 Internal Server Error", []string{"404 Not Found", "500 Internal Server Error"}, false, page.NoSign},
		{"Error E1042", "File not found. Check the path.", nil, false, page.NoSign},
		{`Forum: "File not found" | Support`, "Two answers", nil, false, page.NoSign},
		{"404 Not Found - HTTP status reference", article[:200], nil, false, page.NoSign},
		{"Elevator B: Maintenance", "On Monday.", nil, false, page.NoSign},
		{"Room: 404", "Fourth floor.", nil, false, page.NoSign},
		{"Just a moment...", "", nil, false, page.Notice},
		{"Attention Required! | Acme", "Blocked.", nil, false, page.Notice},
		{"", "Service Unavailable", nil, false, page.Notice},
		{"Maintenance", article, nil, false, page.NoSign},
		{"Bicycle maintenance", "Oil the chain.", nil, false, page.NoSign},
		{"Log In ‹ Acme — Blog", "", nil, false, page.SignIn},
		{"How to log in", "Use your badge.", nil, false, page.NoSign},
	} {
		res := &extract.Result{Title: c.title, Text: c.text}
		for _, text := range c.links {
			res.Links = append(res.Links, extract.Link{Text: text})
		}
		gone, _ := new(Rules).Gone(res)
		if sign := new(Rules).Sign(res); (gone != "") != c.gone || sign != c.sign {
			t.Errorf("%q: gone: %q, sign: %d", c.title, gone, sign)
		}
	}
}

func TestGroups(t *testing.T) {
	type text struct{ title, text string }
	distinct := func(i int) text { return text{fmt.Sprint("Page ", i), fmt.Sprint("About topic", i)} }
	same := func(int) text { return text{"Sorry", "Back at noon"} }
	for _, c := range []struct {
		name     string
		pages    int
		was, now func(i int) text
		want     bool
	}{
		{"four", 4, distinct, same, true},
		{"three", 3, distinct, same, false},
		{"twins that change together", 9, func(int) text { return text{"Twin", "Twin"} }, same, false},
		{"with a request id", 4, distinct, func(i int) text { return text{fmt.Sprintf("Sorry 8f3a9c%02x", i), fmt.Sprintf("Ray ID: x%c", 'a'+i)} }, true},
		{"with a counter and the address", 4, distinct, func(i int) text { return text{"Sorry", fmt.Sprintf("/p%d is number %d in line", i, i)} }, true},
		{"with an id in Japanese", 4, distinct, func(i int) text { return text{"保守", fmt.Sprintf("番号は8f3a9c%02xです", i)} }, true},
		{"under their own headings", 4, distinct, func(i int) text { return text{distinct(i).title, distinct(i).title + "\nPlease sign in"} }, true},
		{"under their own titles", 4, distinct, func(i int) text { return text{distinct(i).title, "Accept our cookies"} }, true},
		{"a rewrite", 9, distinct, func(i int) text { return text{distinct(i).title, fmt.Sprint("New text ", i)} }, false},
		{"one title for all", 9, distinct, func(i int) text { return text{"Acme", distinct(i).text} }, false},
	} {
		g := NewGroups(&page.Rules{}, nil)
		var look page.Look
		for i := range c.pages {
			was, now := c.was(i), c.now(i)
			a := page.FetchResult{Face: page.Face{Title: now.title, Text: now.text, Short: true}, Content: page.LastContent{Outline: page.OutlineOf(now.title, now.text)}}
			look = a.Look()
			g.Add(&page.Page{Last: page.LastContent{Outline: page.OutlineOf(was.title, was.text)}}, &page.Doubt{Stage: page.SetAside, Look: look})
		}
		if g.Has(&look) != c.want {
			t.Errorf("%s: got %v", c.name, !c.want)
		}
	}
}
