package fulltext

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/german"
)

// A language is a set of rules for making terms of a word.
type language int

const (
	en language = iota
	de
	languageCount
)

// The places in [Languages].
const (
	English = en
	German  = de
)

// termTags has the first byte of each language's terms.
const termTags = "ed"

// Languages is the set of rules under which a document is indexed.
type Languages [languageCount]bool

// LanguagesOf chooses the rules for a document with the given BCP 47 tag. Other
// languages than German get the English rules, which change little but a plural
// s. Without a tag the text decides; if it is too short or mixed, both apply.
func LanguagesOf(tag, text string) Languages {
	primary, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(tag), "_", "-"), "-")
	switch strings.ToLower(primary) {
	case "de", "deu", "ger", "gsw":
		return Languages{de: true}
	case "", "und", "mul":
		return guess(text)
	}
	return Languages{en: true}
}

// guess counts the commonest function words that only one language has.
func guess(text string) Languages {
	const sample, enough, plenty, lead = 8 << 10, 4, 24, 10
	var votes [languageCount]int
	s := scanner{text: text[:min(len(text), sample)]}
	for votes[en]+votes[de] < plenty && s.next() {
		switch string(s.word) {
		case "the", "and", "of", "to", "is", "that", "for", "with", "are", "this", "you", "from":
			votes[en]++
		case "der", "die", "das", "und", "ist", "nicht", "mit", "von", "fur", "ein", "eine", "sie", "auf", "zu":
			votes[de]++
		}
	}
	beats := func(a, b language) bool { return votes[a] >= enough && votes[a] > lead*votes[b] }
	return Languages{en: !beats(de, en), de: !beats(en, de)}
}

// spell appends the word as l spells it. For German, "ae", "oe" and "ue" become
// the bare vowel that an umlaut is folded to, but not in "Bauer" or "Quelle".
func (l language) spell(dst, word []byte) []byte {
	if l != de {
		return append(dst, word...)
	}
	for i, c := range word {
		if c == 'e' && i > 0 {
			vowel := word[i-1]
			if vowel == 'a' || vowel == 'o' || vowel == 'u' && (i == 1 || strings.IndexByte("aeq", word[i-2]) < 0) {
				continue
			}
		}
		dst = append(dst, c)
	}
	return dst
}

// terms returns the terms for a word as it is written and for its stem. The
// first serves prefix queries, which may be longer than the stem.
func (l language) terms(word []byte) (written, stem string) {
	var room [maxWord + 8]byte
	written = string(l.spell(append(room[:0], termTags[l]), word))
	plain := written[1:]
	if len(plain) < 3 || strings.ContainsFunc(plain, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return written, written
	}
	env := snowballstem.NewEnv(plain)
	if l == de {
		german.Stem(env)
	} else {
		english.Stem(env)
	}
	if stem = env.Current(); strings.HasPrefix(plain, stem) {
		return written, written[:1+len(stem)]
	}
	return written, written[:1] + stem
}
