package main

import (
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/testenv"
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
	s.setGate(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/get" {
			w.Header().Set("Content-Disposition", `attachment; filename="canteen-menu.csv"`)
		}
		return true
	})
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

func TestConverters(t *testing.T) {
	testenv.Program(t, "tesseract", "tesseract-ocr")
	testenv.Program(t, "unrtf", "unrtf")
	pages := map[string]string{
		"/": page("Home", `<a href=a.rtf></a><a href=b.ics></a><a href=scan.pdf></a>`), "/a.rtf": `{\rtf1 The boiler is new}`, "/b.ics": "SUMMARY:Boiler",
	}
	if !testing.Short() { // the PDF engine takes seconds to compile
		scan, err := os.ReadFile("testdata/scan.pdf")
		if err != nil {
			t.Fatal(err)
		}
		pages["/scan.pdf"] = string(scan)
	}
	o, s := newOperator(t), newSite(t, pages)
	s.setGate(func(w http.ResponseWriter, r *http.Request) bool {
		w.Header().Set("Content-Type", extract.TypeByExtension(path.Ext(r.URL.Path)))
		return true
	})
	o.configure(s.URL+"/", "extract: {pdf: false}")
	o.call(0, "crawl", "--config", "c.yaml")
	o.call(0, "explain", s.URL+"/a.rtf").says("install unrtf and set extract.converters: auto")

	o.configure(s.URL+"/", "extract: {converters: [auto, {types: text/calendar, command: 'cut -d: -f2'}]}")
	o.call(0, "crawl", "--config", "c.yaml")
	if found := one[answer](o.call(0, "--json", "search", "boiler")); found.Total != len(pages)-1 {
		t.Errorf("got %+v", found)
	}
}

func TestCharsetBeatsServerAndPage(t *testing.T) {
	o := newOperator(t)
	s := newSite(t, map[string]string{"/": page("Home", "<meta charset=utf-8>\xcc\xe8\xf0")})
	s.setGate(func(w http.ResponseWriter, r *http.Request) bool {
		w.Header().Set("Link", `</second>; rel="next"`)
		return true
	})
	s.pages["/second"] = "\xec\xe8\xf0"
	o.configure(s.URL+"/", "charset: russian")
	o.call(2, "crawl", "--config", "c.yaml").says("charset", "such as windows-1251")
	for i, keys := range [][]string{nil, {"charset: windows-1251"}} {
		o.configure(s.URL+"/", keys...)
		o.call(0, "crawl", "--config", "c.yaml")
		if found := one[answer](o.call(0, "--json", "search", "мир")); found.Total != 2*i {
			t.Errorf("with %q: got %+v", keys, found)
		}
	}
}
