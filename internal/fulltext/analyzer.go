package fulltext

import (
	"encoding/binary"
	"iter"

	"github.com/spinne/spinne/index/field"
)

// A Part is one of the pieces of a document that rank differently.
type Part int

// The parts. The short ones come first, since only the first occurrences of a
// term are looked at.
const (
	Title Part = iota
	Fields
	Body
	PartCount
)

// A Text is what can be searched in a document.
type Text struct {
	Title, Body string
	Fields      field.List
	Languages   Languages
}

// NewText returns the text of a document in the language with the given BCP 47 tag.
func NewText(title, body, language string, fields field.List) *Text {
	return &Text{Title: title, Body: body, Fields: fields, Languages: LanguagesOf(language, body)}
}

// pieces yields the strings of a part. No phrase runs from one into the next.
func (t *Text) pieces(part Part) iter.Seq[string] {
	return func(yield func(string) bool) {
		switch part {
		case Title:
			yield(t.Title)
		case Body:
			yield(t.Body)
		default:
			for _, f := range t.Fields {
				for _, v := range f.Values {
					if !yield(v.Text) {
						return
					}
					for _, a := range v.Annotations {
						if !a.Reference && !yield(a.Text) {
							return
						}
					}
				}
			}
		}
	}
}

// gap is a term that no query has. It follows each field value, and stands for
// words past the limit of a vocabulary.
const gap = "_"

// maxCached bounds the words that an Analyzer remembers, at about 8 MB.
const maxCached = 1 << 16

// An Analyzer makes the terms of documents. It remembers stems, and is not safe
// for concurrent use. The zero value is ready.
type Analyzer struct {
	scanner scanner
	cache   [languageCount]map[string]wordTerms
	recent  [languageCount][]recentWord // by hash: quicker than cache, and right for most words
}

type recentWord struct {
	word  shortWord
	terms wordTerms
}

type wordTerms struct{ written, stem string }

// Terms calls emit with the terms of one part of t, in order. A word can have
// several: all but its first are marked as being in the same place.
func (a *Analyzer) Terms(t *Text, part Part, emit func(term string, samePlace bool) error) error {
	s := &a.scanner
	defer s.reset("")
	var v vocabulary
	for piece := range t.pieces(part) {
		for s.reset(piece); s.next(); {
			var err error
			if v.admits(s.word) {
				err = a.emitWord(s.word, t.Languages, emit)
			} else {
				err = emit(gap, false)
			}
			if err != nil {
				return err
			}
		}
		if part == Fields {
			if err := emit(gap, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Analyzer) emitWord(word []byte, languages Languages, emit func(string, bool) error) error {
	samePlace := false
	for l := range languageCount {
		if !languages[l] {
			continue
		}
		terms := a.terms(l, word)
		err := emit(terms.stem, samePlace)
		if err == nil && terms.written != terms.stem {
			err = emit(terms.written, true)
		}
		if err != nil {
			return err
		}
		samePlace = true
	}
	return nil
}

// A vocabulary bounds the distinct words of one part. Each costs a stemming, and
// memory in the index until the document is done. Prose stays far below the
// limit; a dump of random data does not.
type vocabulary struct {
	words int
	seen  map[string]struct{}
	// lately has some of seen, by hash: quicker, and enough for most words.
	lately *[1 << hashBits]shortWord
}

const (
	uncountedWords = 50_000 // most documents end before they need a set
	maxVocabulary  = 250_000
)

func (v *vocabulary) admits(word []byte) bool {
	if v.words++; v.words <= uncountedWords {
		return true
	}
	if v.seen == nil {
		v.seen, v.lately = map[string]struct{}{}, new([1 << hashBits]shortWord)
	}
	key, slot, short := shorten(word)
	if short && v.lately[slot] == key {
		return true
	}
	if _, ok := v.seen[string(word)]; !ok && len(v.seen) == maxVocabulary {
		return false
	} else if !ok {
		v.seen[string(word)] = struct{}{}
	}
	if short {
		v.lately[slot] = key
	}
	return true
}

const hashBits = 14

type shortWord [16]byte

// shorten returns a word as a key and its hash, if it is short enough.
func shorten(word []byte) (key shortWord, slot uint64, ok bool) {
	const golden = 0x9e3779b97f4a7c15
	ok = copy(key[:], word) == len(word)
	hash := (binary.LittleEndian.Uint64(key[:])*golden ^ binary.LittleEndian.Uint64(key[8:])) * golden
	return key, hash >> (64 - hashBits), ok
}

func (a *Analyzer) terms(l language, word []byte) wordTerms {
	key, at, short := shorten(word)
	if !short {
		return a.cached(l, word)
	}
	if a.recent[l] == nil {
		a.recent[l] = make([]recentWord, 1<<hashBits)
	}
	slot := &a.recent[l][at]
	if slot.word != key {
		*slot = recentWord{key, a.cached(l, word)}
	}
	return slot.terms
}

func (a *Analyzer) cached(l language, word []byte) wordTerms {
	terms, ok := a.cache[l][string(word)]
	if ok {
		return terms
	}
	if a.cache[l] == nil || len(a.cache[l]) >= maxCached {
		a.cache[l] = map[string]wordTerms{}
	}
	terms.written, terms.stem = l.terms(word)
	key := terms.written[1:]
	if key != string(word) {
		key = string(word)
	}
	a.cache[l][key] = terms
	return terms
}
