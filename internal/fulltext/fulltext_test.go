package fulltext

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func words(text string) []string {
	var all []string
	s := scanner{text: text}
	for s.next() {
		all = append(all, string(s.word))
	}
	return all
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Hello, wORLD_2.0":             "hello world 2 0",
		"Jo's and Al’s 'sun' don't":    "jo and al sun don t",
		"C++, C# a+b x#y 1++":          "c++ c# a b x y 1",
		"Straße STRAẞE Øl œuf İı":      "strasse strasse ol oeuf ii",
		"Ur\u00adlaub ﬁn Ａ１ ½ Acme™s":  "urlaub fin a1 1 2 acme s",
		"ΟΔΌΣ οδός":                    "οδοσ οδοσ",
		"Go言語ガイド 한국":                   "go 言 語 ガ イ ド 한 국",
		"हिन्दी a\xffb \u0301":         "हिन्दी a b",
		strings.Repeat("a", 99) + " b": strings.Repeat("a", maxWord) + " b",
	} {
		if got := strings.Join(words(text), " "); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestEveryCharacterReadsLikeItsDecomposition(t *testing.T) {
	for r := range rune(0x30000) {
		text := "ab" + string(r) + "cd"
		if decomposed := norm.NFKD.String(text); decomposed != text && r != '™' && r != '℠' {
			if got, want := words(text), words(decomposed); !slices.Equal(got, want) {
				t.Errorf("%U: %q, decomposed %q", r, got, want)
			}
		}
	}
}

func TestLanguagesOf(t *testing.T) {
	english, german := strings.Repeat("This is the end of the road. ", 3), strings.Repeat("Das ist nicht der Weg. ", 3)
	for _, test := range []struct {
		tag, text string
		want      Languages
	}{
		{" DE_at", english, Languages{de: true}},
		{"fr", german, Languages{en: true}},
		{"", english, Languages{en: true}},
		{"und", german, Languages{de: true}},
		{"", english + german, Languages{true, true}},
		{"", "Impressum", Languages{true, true}},
	} {
		if got := LanguagesOf(test.tag, test.text); got != test.want {
			t.Errorf("%q, %q: %v, want %v", test.tag, test.text, got, test.want)
		}
	}
}

func TestVocabularyIsBounded(t *testing.T) {
	const extra = 10
	var body []byte
	for n := range int64(uncountedWords + maxVocabulary + extra) {
		body = append(strconv.AppendInt(body, n, 10), ' ')
	}
	gaps, last := 0, ""
	text := &Text{Body: string(body) + "77777", Languages: Languages{en: true}}
	err := new(Analyzer).Terms(text, Body, func(term string, _ bool) error {
		if last = term; term == gap {
			gaps++
		}
		return nil
	})
	if err != nil || gaps != extra || last != "e77777" {
		t.Errorf("%d gaps, then %q and %v; want %d, and the known word", gaps, last, err, extra)
	}
}

func TestSkippingMissesNoOccurrence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"vac", "Vac", "full", "c", "x", "xx", "7", "s", "ﬁ", "fi", "Ü", "u", "東", "\u00ad", "\u0301", "\xff", " ", " ", " ", ".", "'", "’", "+", "++", "#"}
	total := 0
	for range 20_000 {
		var text strings.Builder
		for range 25 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		query := []string{"vac", "full OR 7", `"vac full"`, "fi* u", "c++ c#", `"x 東"`}[random.IntN(6)]
		find := func(counting bool) (all []occurrence) {
			NewMatcher(Parse(query)).find(text.String(), Languages{true, true}, counting, func(o occurrence) bool {
				o.word = 0
				all = append(all, o)
				return true
			})
			return all
		}
		got, want := find(false), find(true)
		if total += len(want); !slices.Equal(got, want) {
			t.Fatalf("%q in %q: %v, want %v", query, text.String(), got, want)
		}
	}
	if total < 1000 {
		t.Errorf("only %d occurrences were compared", total)
	}
}

// FuzzSnippet checks that a text is found by its own words, and that no snippet
// is malformed or shows the hidden middle of the text.
func FuzzSnippet(f *testing.F) {
	f.Add("dying skies, Häuser", "haus OR die -x", "after")
	f.Add(strings.Repeat("東京½", 90), `"京1"*`, strings.Repeat("a ", 300))
	f.Add("\x1b[31m \xff", "31m", "")
	f.Fuzz(func(t *testing.T, before, query, after string) {
		const secret = "\ue000"
		text := &Text{Body: before + " " + secret + " " + after, Languages: Languages{true, true}}
		hidden := []Span{{len(before) + 1, len(before) + 1 + len(secret)}}
		snippet, marks := Snippet(NewMatcher(Parse(query)), text.Body, text.Languages, hidden)
		if !utf8.ValidString(snippet) || strings.ContainsFunc(snippet, unicode.IsControl) || len(snippet) > 5*snippetLength {
			t.Errorf("malformed snippet %q", snippet)
		}
		if strings.Contains(snippet, secret) && !strings.Contains(strings.ToValidUTF8(before+" "+after, ""), secret) {
			t.Errorf("%q shows hidden text", snippet)
		}
		end := -1
		for _, mark := range marks {
			if mark.Start <= end || mark.End <= mark.Start || !utf8.ValidString(snippet[mark.Start:mark.End]) {
				t.Errorf("highlights %v in %q", marks, snippet)
			}
			end = mark.End
		}

		if len(before) < 1000 && len(words(before)) > 0 && !strings.ContainsAny(before, quotes+"*") {
			q := Parse(`"` + before + `"`)
			e := NewMatchPositions(q)
			if NewMatcher(q).Examine(text, e); !e.Matches() {
				t.Errorf("%q does not find itself", before)
			}
		}
	})
}
