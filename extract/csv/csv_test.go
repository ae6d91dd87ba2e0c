package csv_test

import (
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/csv"
	"github.com/spinne/spinne/extract/markdown"
)

func TestTablesReadAlikeHoweverSaved(t *testing.T) {
	renderer, _ := markdown.New()
	e := csv.New(csv.Config{Markdown: renderer})
	for name, c := range map[string]struct{ charset, body string }{
		"commas":            {"", "Name,Preis\nKäse,\"1,5\"\n"},
		"spaces":            {"", "Name, Preis\nKäse, \"1,5\""},
		"German Excel":      {"", "Name;Preis\r\nK\xe4se;1,5\r\n;\r\n"},
		"mislabelled":       {"utf-8", "Name;Preis\r\nK\xe4se;1,5\r\n"},
		"labelled":          {"macintosh", "Name;Preis\rK\x8ase;1,5\r"},
		"byte order mark":   {"", "\uFEFF\"Name\",Preis\n\nKäse,\"1,5\"\n"},
		"separator line":    {"", "sep=|\r\nName|Preis\r\nKäse|1,5\r\n"},
		"Excel's wide text": {"", "\xff\xfeN\x00a\x00m\x00e\x00\t\x00P\x00r\x00e\x00i\x00s\x00\n\x00K\x00\xe4\x00s\x00e\x00\t\x001\x00,\x005\x00"},
	} {
		res, err := e.Extract(t.Context(), &extract.Input{MediaType: "text/csv", Charset: c.charset, Body: []byte(c.body)})
		if err != nil || res.Text != "Name\nPreis\nKäse\n1,5" || res.Markdown != "| Name | Preis |\n|---|---|\n| Käse | 1,5 |" {
			t.Errorf("%s: got %+v, %v", name, res, err)
		}
	}
}

func TestOddRowsLoseNothing(t *testing.T) {
	for body, want := range map[string]string{
		"Prices, net\na\tb\tc\n\t5\" disk\t<b>\n": "Prices, net\na\nb\nc\n5\" disk\n<b>",
		"a\t\"never closed\nb\tc":                 "a\nnever closed b c",
		"":                                        "",
	} {
		res, err := csv.New(csv.Config{}).Extract(t.Context(), &extract.Input{MediaType: "text/tab-separated-values", Body: []byte(body)})
		if err != nil || res.Text != want {
			t.Errorf("%q: got %+v, %v", body, res, err)
		}
	}
}
