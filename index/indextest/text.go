package indextest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// findsEach checks queries against the keys they must find, apart by spaces.
func findsEach(t *testing.T, x Index, want map[string]string) {
	t.Helper()
	for text, keys := range want {
		finds(t, x, index.Query{Text: text}, strings.Fields(keys)...)
	}
}

func in(language, key, text string) *index.Document {
	return with(page(key, text), func(d *index.Document) { d.Language = language })
}

func titled(key, title, text string) *index.Document {
	return with(page(key, text), func(d *index.Document) { d.Title = title })
}

func syntax(t *testing.T, x Index) {
	upsert(t, x,
		titled("a", "Backup", "The quick brown fox runs pg_dump --verbose."),
		page("b", "A brown, quick dog. Dump the pg configuration."),
		page("c", "The fox or the hound"))
	findsEach(t, x, map[string]string{
		"": "a b c", " \t": "a b c", "?!": "", "absent": "",
		"FOX": "a c", "quick fox": "a", "quick AND fox": "a", "backup fox": "a",
		`"quick brown"`: "a", `„brown quick“`: "b", `"quick brown`: "a", `"backup the"`: "",
		"pg_dump": "a", "pg dump": "a b", "--verbose": "a", "quick - fox": "a",
		"qui*": "a b", "configuratio*": "b", `"quick bro"*`: "a", "pg_du*": "a", "qui": "",
		"dog OR hound": "b c", "quick dog OR hound": "b", "dog or hound": "", "OR": "c", "OR dog OR": "b",
		"fox -hound": "a", "-fox": "b", `brown -"quick brown"`: "b", "fox -fox": "", "-dog -hou*": "a",
	})
}

func anyText(t *testing.T, x Index) {
	upsert(t, x, page("a", "word"))
	for _, text := range []string{
		`"`, `""`, "*", "-", `-"`, "(", ")", "a:b", "title:word", "^word", "NEAR(a b)", "NOT", "{a b}: c", "a + b", `\`, "'; --", "%",
		"\x00", "a\x00b", "\xff\xfe", "\u0301", "\ufdfa", "OR OR OR", "a* b* c*",
		strings.Repeat("(", 10_000), strings.Repeat("a OR ", 10_000), strings.Repeat("-a ", 10_000), strings.Repeat("ab* ", 10_000),
		strings.Repeat("x", 10<<20), strings.Repeat("東", 1<<20), `"` + strings.Repeat("word ", 2<<20),
	} {
		search(t, x, index.Query{Text: text})
	}
	finds(t, x, index.Query{Text: strings.Repeat("word,", 2<<20)}, "a")
}

func languages(t *testing.T, x Index) {
	upsert(t, x,
		in("en-GB", "en", "She was running the companies' servers in a café on the corner."),
		in("en", "corn", "We serve corn from Acme™, and write C++."),
		in("de", "haus", "Das Haus von Herrn Müller in der Hauptstraße"),
		in("de-AT", "haeuser", "Die Häuser gehören Frau Mueller."),
		in("de", "antrag", "Der Urlaubsantrag"),
		in("", "short-en", "Printing invoices"),
		in("", "short-de", "Bücher für Kinder"),
		in("fr", "fr", norm.NFKD.String("Un ﬁchier élégant, 한국어 ガイド")),
		in("ru", "ru", "Москва"),
		in("ja", "ja", "東京都の天気はGoで調べる。データ"),
		in("zh", "zh", "京东的天"))
	findsEach(t, x, map[string]string{
		"runs": "en", "company": "en", "company's": "en", `"run the company"`: "en", "cafe": "en", "CAFÉ": "en",
		"corner": "en", "corn": "corn", "acme": "corn", "c++": "corn", "c#": "",
		"Häuser": "haus haeuser", "haus": "haus haeuser", "Haeusern": "haus haeuser", norm.NFKD.String("Häuser"): "haus haeuser",
		"Mueller": "haus haeuser", "Müller": "haus haeuser", "hauptstrasse": "haus",
		"Urlaub": "antrag", `"Urlaub"`: "", "Urlaubsanträge": "antrag",
		"printed invoice": "short-en", "Buch Kind": "short-de",
		"fichier élégant": "fr", "한국어": "fr", "ガイド": "fr", "カイト": "", "МОСКВА": "ru",
		"東京": "ja", "天気": "ja", "京": "ja zh", "go": "ja", "ﾃﾞｰﾀ": "ja", "京東": "",
	})
}

func ranking(t *testing.T, x Index) {
	filler := strings.Repeat("lorem ipsum dolor ", 10)
	upsert(t, x,
		titled("body", "Notes", "apple "+filler), titled("title", "Apple", filler),
		page("mentioned", "menu menu menu "+filler),
		with(titled("named", "Week ten", filler), func(d *index.Document) { d.Fields = field.List{field.New(field.FileName, "menu.pdf")} }),
		page("once", "pear "+filler), page("often", "pear pear pear "+filler),
		page("long", "plum "+strings.Repeat(filler, 10)), page("short", "plum "+filler),
		page("apart", "red "+filler+" wine"), page("together", filler+" red wine"),
		page("common1", "fig "+filler), page("common2", "fig "+filler), page("common3", "fig "+filler), page("rare", "kiwi "+filler),
		in("de", "compound", "Urlaubsantrag Urlaubsplan "+filler), in("de", "word", "Urlaub "+filler))
	for text, best := range map[string]string{"apple": "title", "menu": "named", "pear": "often", "plum": "short", "red wine": "together", "fig OR kiwi": "rare", "Urlaub": "word"} {
		if hits := search(t, x, index.Query{Text: text}).Hits; len(hits) < 2 || hits[0].Key != best || hits[0].Score <= hits[1].Score {
			t.Errorf("%q: want %q alone at the top of %+v", text, best, hits)
		}
	}
}

func bracketed(snippet index.Snippet) string {
	s := snippet.Text
	for _, h := range slices.Backward(snippet.Highlights) {
		s = fmt.Sprintf("%s[%s]%s", s[:h.Start], s[h.Start:h.End], s[h.End:])
	}
	return s
}

// marked returns the snippet of the only hit, with its highlights in brackets.
func marked(t *testing.T, x Index, text string) string {
	t.Helper()
	hits := search(t, x, index.Query{Text: text}).Hits
	if len(hits) != 1 {
		t.Fatalf("%q has %d hits, want 1", text, len(hits))
	}
	s := bracketed(hits[0].Snippet)
	if !utf8.ValidString(s) || len(s) > 1000 {
		t.Errorf("%q: the snippet %q is too long, or cuts a character", text, s)
	}
	return s
}

func snippets(t *testing.T, x Index) {
	filler := strings.Repeat("lorem ipsum dolor ", 200)
	upsert(t, x,
		titled("en", "Heading", "At the start, one fox. "+filler+"Two foxes\n\njumped <b>high</b>. "+filler),
		in("de", "de", "Schöne Häuser für Müller"),
		in("ja", "ja", strings.Repeat("あいう", 300)+"東京"+strings.Repeat("えお", 300)))
	for text, want := range map[string]string{
		"fox jumping": "Two [foxes] [jumped] <b>high</b>.", `"two foxes"`: "[Two foxes] jumped", "jum* -absent": "foxes [jumped]",
		"heading": "At the start", "haus mueller": "Schöne [Häuser] für [Müller]", "東京": "う[東京]え",
	} {
		if got := marked(t, x, text); !strings.Contains(got, want) {
			t.Errorf("%q: the snippet %q lacks %q", text, got, want)
		}
	}
}

func noSnippet(t *testing.T, x Index) {
	hiding := func(key, before, hidden, after string) *index.Document {
		return with(page(key, before+hidden+after), func(d *index.Document) {
			d.NoSnippet = []index.Span{{Start: len(before), End: len(before) + len(hidden)}}
		})
	}
	upsert(t, x, hiding("middle", "alpha ", "hidden beta", " gamma"), hiding("start", "", "hidden delta", " shown"), hiding("all", "", "hidden omega", ""))
	for text, want := range map[string]string{"alpha": "[alpha]", "beta": "alpha", "gamma": "[gamma]", "delta": "shown", "omega": ""} {
		if got := marked(t, x, text); strings.Contains(got, "hidden") || !strings.Contains(got, want) {
			t.Errorf("%q: the snippet is %q, want %q and nothing hidden", text, got, want)
		}
	}
}
