package main

import (
	"net/http"
	"strings"
	"testing"
)

func TestFilesAreFoundByTheirNames(t *testing.T) {
	o := newOperator(t)
	s := newSite(t, map[string]string{
		"/":             page("Home", `<a href=VPN_setup.md></a><a href=get?id=1></a><a href=CarPark.txt></a><a href=news></a>`),
		"/VPN_setup.md": "# Working *from* home\n\nConnect first.",
		"/get":          "Monday;Soup\nTuesday;Fish",
		"/CarPark.txt":  "Level two is closed.",
		"/news":         page("News", "<p>The VPN setup and the canteen menu are new."),
	})
	s.gate = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/get" {
			w.Header().Set("Content-Disposition", `attachment; filename="canteen-menu.csv"`)
		}
		return true
	}
	o.configure(s.URL + "/")
	o.call(0, "crawl", "--config", "c.yaml")
	for query, want := range map[string]string{
		"vpn setup": "Working from home text/markdown", "canteen menu": "canteen-menu.csv text/csv", "car park": "CarPark.txt text/plain",
	} {
		hits := one[answer](o.call(0, append([]string{"--json", "search"}, strings.Fields(query)...)...)).Hits
		if len(hits) == 0 || hits[0].Title+" "+hits[0].MediaType != want {
			t.Errorf("%s: got %+v, want %s first", query, hits, want)
		}
	}
}
