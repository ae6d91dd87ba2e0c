package fulltext

import "sync"

// gap is a term that no query has. It follows each field value and heading, parts
// titles, and stands for words past the limit of a vocabulary.
const gap = "_"

// maxEntries bounds what one document adds to the dictionary.
const maxEntries = 50_000

// An Analyzer makes the terms of documents. It remembers stems, and is not safe
// for concurrent use. The zero value is ready.
type Analyzer struct {
	tokenizer tokenizer
	text      *Text
	document  uint64 // counts the calls of Begin
	entries   []string
}

// analyzers keeps the stems that they have learnt from one use to the next.
var analyzers = sync.Pool{New: func() any { return new(Analyzer) }}

// BorrowAnalyzer returns an analyzer that is the caller's until [Analyzer.Release].
func BorrowAnalyzer() *Analyzer { return analyzers.Get().(*Analyzer) }

// Release gives back what [BorrowAnalyzer] returned.
func (a *Analyzer) Release() {
	a.Begin(nil)
	analyzers.Put(a)
}

// Begin turns to another document, or to none.
func (a *Analyzer) Begin(t *Text) {
	a.text, a.entries = t, a.entries[:0]
	a.document++
	a.tokenizer.scanner.reset("")
}

// Entries returns the document's entries for the dictionary, once [Analyzer.Terms]
// was called for each part. Some may be repeated. An index must be able to count the
// documents that have one, since no other term says who may know a spelling.
func (a *Analyzer) Entries() []string { return a.entries }

// Terms calls emit with the terms of one part of the document, in order. A word
// can have several: all but its first are marked as being in the same place.
func (a *Analyzer) Terms(part Part, emit func(term string, samePlace bool) error) error {
	var words, names vocabulary
	first := true
	for piece := range a.text.pieces(part) {
		if part == Title && !first {
			if err := emit(gap, false); err != nil {
				return err
			}
		}
		first = false
		a.tokenizer.reset(piece, a.text.Languages)
		a.tokenizer.template = a.text.templateOf(part)
		for a.tokenizer.next() {
			if err := a.emitWord(&words, &names, emit); err != nil {
				return err
			}
		}
		if part == Fields || part == Headings {
			if err := emit(gap, false); err != nil {
				return err
			}
		}
	}
	if part == Fields {
		return emit(addressTerm(a.text.URL), false)
	}
	return nil
}

func (a *Analyzer) emitWord(words, names *vocabulary, emit func(string, bool) error) error {
	t := &a.tokenizer
	if !words.admits(t.word) {
		return emit(gap, false)
	}
	err := a.emitTerms(t.terms(), false, true, emit)
	for _, name := range t.joined {
		if err == nil && names.admits([]byte(t.text[name.start:t.end])) {
			err = a.emitTerms(t.joinedTerms(name), true, name.whole, emit)
		}
	}
	return err
}

func (a *Analyzer) emitTerms(w *wordTerms, samePlace, withEntry bool, emit func(string, bool) error) error {
	if a.tokenizer.inTemplate() {
		w = w.inTemplate()
	}
	for i, term := range w.terms {
		if err := emit(term, samePlace || i > 0); err != nil {
			return err
		}
	}
	if withEntry && w.enteredIn != a.document && w.entry != "" && len(a.entries) < maxEntries {
		w.enteredIn = a.document
		a.entries = append(a.entries, w.entry)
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
	v.words++
	if v.words <= uncountedWords {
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
