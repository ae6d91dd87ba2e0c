package fulltext

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"
)

// A language is a set of rules for making terms of a word. Its number is stored.
type language int

const (
	en language = iota
	de
	maybeGerman // stems as German does, for a text that may be anything: it has no compounds
	ar
	da
	es
	fi
	fr
	ga
	hu
	it
	nl
	no
	pt
	ro
	ru
	sv
	ta
	tr
	languageCount
)

var rules = [languageCount]struct {
	letter    string // the first of its terms
	tags      string // primary subtags of BCP 47 and ISO 639-2
	stem      func(*snowballstem.Env) bool
	script    *unicode.RangeTable
	compounds bool
}{
	en:          {"e", "en eng", english.Stem, unicode.Latin, false},
	de:          {"d", "de deu ger gsw", german.Stem, unicode.Latin, true},
	maybeGerman: {"m", "", german.Stem, unicode.Latin, false},
	ar:          {"a", "ar ara", arabic.Stem, unicode.Arabic, false},
	da:          {"k", "da dan", danish.Stem, unicode.Latin, true},
	es:          {"s", "es spa", spanish.Stem, unicode.Latin, false},
	fi:          {"u", "fi fin", finnish.Stem, unicode.Latin, true},
	fr:          {"f", "fr fra fre", french.Stem, unicode.Latin, false},
	ga:          {"g", "ga gle", irish.Stem, unicode.Latin, false},
	hu:          {"h", "hu hun", hungarian.Stem, unicode.Latin, true},
	it:          {"i", "it ita", italian.Stem, unicode.Latin, false},
	nl:          {"l", "nl nld dut", dutch.Stem, unicode.Latin, true},
	no:          {"n", "no nb nn nor nob nno", norwegian.Stem, unicode.Latin, true},
	pt:          {"p", "pt por", portuguese.Stem, unicode.Latin, false},
	ro:          {"o", "ro ron rum mo", romanian.Stem, unicode.Latin, false},
	ru:          {"r", "ru rus", russian.Stem, unicode.Cyrillic, false},
	sv:          {"v", "sv swe", swedish.Stem, unicode.Latin, true},
	ta:          {"y", "ta tam", tamil.Stem, unicode.Tamil, false},
	tr:          {"t", "tr tur", turkish.Stem, unicode.Latin, false},
}

// Languages is a set of rules, one bit for each. An index stores the union of its
// documents' sets, so that a query is read in no other language.
type Languages uint32

// English is the set with just the English rules.
const English Languages = 1 << en

// ownScripts are the languages whose rules touch no Latin word.
const ownScripts Languages = 1<<ar | 1<<ru | 1<<ta

func (set Languages) all() iter.Seq[language] {
	return func(yield func(language) bool) {
		for rest := uint32(set); rest != 0; rest &= rest - 1 {
			if l := language(bits.TrailingZeros32(rest)); l >= languageCount || !yield(l) {
				return
			}
		}
	}
}

// LanguagesOf chooses the rules for a document with the given BCP 47 tag. A language
// without rules gets the English ones, which change little but a plural s. Without
// a tag the text decides.
func LanguagesOf(tag, text string) Languages {
	primary, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(tag), "_", "-"), "-")
	primary = strings.ToLower(primary)
	if primary == "" || primary == "und" || primary == "mul" {
		return guess(text)
	}
	for l := range languageCount {
		for known := range strings.FieldsSeq(rules[l].tags) {
			if known == primary {
				return 1 << l
			}
		}
	}
	return 1 << en
}

// guess goes by scripts and stop words. A text that is short or mixed is both
// English and German.
func guess(text string) Languages {
	const sample, plenty, enough, lead = 8 << 10, 24, 4, 10
	var (
		stops           [languageCount]int
		english, german int // the commonest words that only one of the two has
		words           int
		scripts         Languages
	)
	s := scanner{text: text[:min(len(text), sample)]}
	for ; english+german < plenty && s.next(); words++ {
		for l := range stopWords()[string(s.word)].all() {
			stops[l]++
		}
		for l := range ownScripts.all() {
			if s.word[0] >= utf8.RuneSelf && scripts&(1<<l) == 0 && l.writes(string(s.word)) {
				scripts |= 1 << l
			}
		}
		switch string(s.word) {
		case "the", "and", "of", "to", "is", "that", "for", "with", "are", "this", "you", "from":
			english++
		case "der", "die", "das", "und", "ist", "nicht", "mit", "von", "fur", "ein", "eine", "sie", "auf", "zu":
			german++
		}
	}
	most := slices.Max(stops[:])
	switch {
	case most >= 2*enough && most > words/8 && most > 2*max(stops[en], stops[de]):
		return scripts | 1<<slices.Index(stops[:], most)
	case english >= enough && english > lead*german:
		return scripts | 1<<en
	case german >= enough && german > lead*english:
		return scripts | 1<<de
	case german >= enough, german >= 2 && english == 0:
		return scripts | 1<<en | 1<<de
	}
	return scripts | 1<<en | 1<<maybeGerman
}

// writes reports whether a word starts in the script of l.
func (l language) writes(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.Is(rules[l].script, r)
}

// germanSpelling makes of "ae", "oe" and "ue" the bare vowel that an umlaut is
// folded to, but not in "Bauer" or "Quelle".
func germanSpelling(word string) string {
	var spelt []byte
	for i, c := range []byte(word) {
		if c == 'e' && i > 0 {
			vowel := word[i-1]
			afterVowelOrQ := i > 1 && strings.IndexByte("aeq", word[i-2]) >= 0
			if vowel == 'a' || vowel == 'o' || (vowel == 'u' && !afterVowelOrQ) {
				continue
			}
		}
		spelt = append(spelt, c)
	}
	return string(spelt)
}

// The forms of a word in one language, as terms.
type forms struct {
	// written serves prefix queries, which may be longer than the stem.
	written string
	// stem is that of the folded word, and so the same however it is typed.
	stem string
	// accented is the stem of the word with its diacritics, which most rules need
	// to know an ending. It is folded afterwards.
	accented string
}

// forms takes a word folded and as it was typed. One in a script foreign to l
// follows the English rules.
func (l language) forms(folded, typed string) forms {
	if !l.writes(folded) {
		l = en
	}
	if l == de || l == maybeGerman {
		folded = germanSpelling(folded)
	}
	written := rules[l].letter + folded
	if !l.canStem(folded) {
		return forms{written, written, written}
	}
	stem := l.stem(folded)
	if strings.HasPrefix(written, stem) {
		stem = written[:len(stem)] // less to keep in memory
	}
	if l <= maybeGerman {
		return forms{written, stem, stem}
	}
	if accented := l.lower(typed); accented != folded {
		return forms{written, stem, l.stem(accented)}
	}
	return forms{written, stem, stem}
}

func (l language) canStem(folded string) bool {
	if l <= maybeGerman {
		return len(folded) >= 3 && !strings.ContainsFunc(folded, func(r rune) bool { return r < 'a' || r > 'z' })
	}
	return utf8.RuneCountInString(folded) >= 3 && !hasDigit(folded)
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// stem returns the term for the stem of a word in lower case.
func (l language) stem(word string) string {
	env := snowballstem.NewEnv(word)
	rules[l].stem(env)
	stem := env.Current()
	if l > maybeGerman {
		stem = fold(stem)
	}
	if stem == "" {
		stem = fold(word)
	}
	return rules[l].letter + stem
}

// stemmersLetters has the letters that the Romanian and Russian rules know.
var stemmersLetters = strings.NewReplacer("ș", "ş", "ț", "ţ", "ё", "е")

// lower spells a word as the stemmer of l expects it.
func (l language) lower(typed string) string {
	typed = norm.NFC.String(typed)
	if l == tr {
		return strings.ToLowerSpecial(unicode.TurkishCase, typed)
	}
	return stemmersLetters.Replace(strings.ToLower(typed))
}

// fold returns the words of a text, folded, with nothing between them.
func fold(text string) string {
	var folded []byte
	s := scanner{text: text}
	for s.next() {
		folded = append(folded, s.word...)
	}
	return string(folded)
}
