package fulltext

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Reading is a run of terms that an item stands for.
type Reading struct {
	Terms []string
	// Prefix says that the last term only has to start a term of the document.
	Prefix bool
	// Weight is 1 for the words that were typed, in any of their forms, and less
	// for what else they may mean.
	Weight float64
	// Template says that the terms may be in the template. See [Reading.Choices].
	Template bool

	languages Languages
	group     int
}

// English reports whether a document under the English rules alone can have the reading.
func (r *Reading) English() bool {
	return !slices.ContainsFunc(r.Terms, func(term string) bool {
		return !strings.HasPrefix(strings.TrimPrefix(term, derivedMark), rules[en].letter)
	})
}

// The weights of readings.
const (
	asTyped        = 1
	synonymWeight  = 0.8
	respeltWeight  = 0.7 // joined where it was split, or the other way round
	unendedWeight  = 0.6 // a longer word than the one that is being typed
	derivedWeight  = 0.5
	compoundWeight = 0.2
)

// Groups yields runs of the item's readings, each with the number of its first. Those
// of one run are the same words in several languages or forms: they have the same
// length, Prefix and Weight, so an index may look for them at once.
func (item *Item) Groups() iter.Seq2[int, []Reading] {
	return func(yield func(int, []Reading) bool) {
		for first, end := 0, 0; first < len(item.Readings); first = end {
			for end < len(item.Readings) && item.Readings[end].group == item.Readings[first].group {
				end++
			}
			if !yield(first, item.Readings[first:end]) {
				return
			}
		}
	}
}

// add puts a reading into the latest group, unless the item has it already.
func (item *Item) add(l language, terms []string, prefix bool, weight float64) {
	for i := range item.Readings {
		if known := &item.Readings[i]; known.Prefix == prefix && known.Weight >= weight && slices.Equal(known.Terms, terms) {
			known.languages |= 1 << l
			return
		}
	}
	item.Readings = append(item.Readings, Reading{Terms: terms, Prefix: prefix, Weight: weight, languages: 1 << l, group: item.groups})
}

// addPhrase adds the readings of words in a row.
func (item *Item) addPhrase(words []word, prefix bool, weight float64, languages Languages) {
	item.groups++
	for l := range languages.all() {
		stems, accented := make([]string, len(words)), make([]string, len(words))
		for i, w := range words {
			f := l.forms(w.folded, w.typed)
			stems[i], accented[i] = f.stem, f.accented
			if prefix && i == len(words)-1 {
				stems[i], accented[i] = f.written, f.written
			}
		}
		item.add(l, stems, prefix, weight)
		item.add(l, accented, prefix, weight)
	}
}

func phraseOf(folded ...string) []word {
	words := make([]word, len(folded))
	for i, f := range folded {
		words[i] = word{folded: f, typed: f}
	}
	return words
}

// addCompounds adds the longer words that start with the item's, and perhaps those
// that end with it.
func (item *Item) addCompounds(languages Languages, ends bool) {
	item.groups++
	w := item.words[0]
	long := func(term string) bool { return utf8.RuneCountInString(term[1:]) >= minCompound }
	for l := range languages.all() {
		if !l.compounds(w.folded) {
			continue
		}
		f := l.forms(w.folded, w.typed)
		if long(f.stem) {
			item.add(l, []string{f.stem}, true, compoundWeight)
		} else if long(f.written) {
			item.add(l, []string{f.written}, true, compoundWeight)
		}
		if !ends {
			continue
		}
		// A stemmer takes more from the end of a long word than from a short one.
		const front = "barbar"
		atEnd := strings.Replace(l.forms(front+w.folded, front+w.folded).stem, front, "", 1)
		for _, stem := range []string{f.stem, atEnd} {
			// The stem of "Wagen" is short, but the word is not.
			if long(stem) || (len(stem[1:]) == minCompound-1 && len(w.folded) > minCompound) {
				item.add(l, []string{backward(stem)}, true, compoundWeight)
			}
		}
	}
}

// addDerived adds the names that have the item as a part, or are the item with
// something between its letters.
func (item *Item) addDerived(prefix bool, languages Languages) {
	item.groups++
	folded := item.folded()
	for l := range languages.all() {
		f := l.forms(folded, folded)
		if prefix {
			item.add(l, []string{derivedMark + f.written}, true, derivedWeight*unendedWeight)
		} else {
			item.add(l, []string{derivedMark + f.stem}, false, derivedWeight)
		}
	}
}

// addSplits adds the phrases that spell the item's word with spaces.
func (item *Item) addSplits(languages Languages) {
	const shortestPart, longest = 2, 24
	if parts := camelParts(item.words[0].typed); parts != nil {
		for i := range parts {
			parts[i] = fold(parts[i])
		}
		item.addPhrase(phraseOf(parts...), false, respeltWeight, languages)
		return
	}
	letters := []rune(item.folded())
	if len(letters) > longest || hasDigit(item.folded()) {
		return
	}
	for i := shortestPart; i <= len(letters)-shortestPart; i++ {
		a, b := string(letters[:i]), string(letters[i:])
		// "anarray" and "comand" are rather slips, but "login" is "log in".
		stop := func(part string) bool { return stopLanguages(part)&(1<<en|1<<de) != 0 }
		if !stop(a) && (!stop(b) || b == "in" || b == "on") {
			item.addPhrase(phraseOf(a, b), false, respeltWeight, languages)
		}
	}
}

// readExactly gives each item the readings of the exact match.
func (q *Query) readExactly(languages Languages) {
	for n := range q.Items {
		item := &q.Items[n]
		item.Weight = 1
		item.addPhrase(item.words, item.prefix, asTyped, languages)
		if item.loose() && len(item.words) == 1 {
			item.addCompounds(languages&(1<<de), false)
		}
	}
}

// readLoosely adds the other spellings that the best match finds.
func (q *Query) readLoosely(languages Languages) {
	for n := range q.Items {
		item := &q.Items[n]
		switch {
		case !item.loose(), item.filler, item.words[0].syllable:
		case len(item.words) == 1:
			item.addDerived(false, languages)
			item.addCompounds(languages, true)
		case joinable(item.words):
			item.addDerived(false, languages)
			item.addPhrase(phraseOf(item.folded()), false, respeltWeight, languages)
		}
	}
	const maxJoined = 6 // a longer query has enough else to go by
	for i := 1; i < len(q.sequence) && len(q.sequence) <= maxJoined; i++ {
		a, b := &q.Items[q.sequence[i-1]], &q.Items[q.sequence[i]]
		words := slices.Concat(a.words, b.words)
		if a.loose() && b.loose() && !a.filler && len(words) == 2 && joinable(words) && !q.alternatives(q.sequence[i-1], q.sequence[i]) {
			joined := phraseOf(a.folded() + b.folded())
			a.addPhrase(joined, false, respeltWeight, languages)
			b.addPhrase(joined, false, respeltWeight, languages)
		}
	}
}

// alternatives reports whether either of two items has an OR beside it.
func (q *Query) alternatives(a, b int) bool {
	return slices.ContainsFunc(q.Required, func(choice []int) bool {
		return len(choice) > 1 && (slices.Contains(choice, a) || slices.Contains(choice, b))
	})
}

// joinable reports whether words can be one: 1.5 is not 15.
func joinable(words []word) bool {
	length := 0
	for i, w := range words {
		length += len(w.folded)
		if w.syllable || length > maxWord {
			return false
		}
		if i > 0 && hasDigit(w.folded[:1]) && hasDigit(words[i-1].folded[len(words[i-1].folded)-1:]) {
			return false
		}
	}
	return true
}

// last returns the item that the text ends with, if it may be unfinished.
func (q *Query) last() *Item {
	if len(q.sequence) == 0 {
		return nil
	}
	item := &q.Items[q.sequence[len(q.sequence)-1]]
	rest := q.text[item.places[len(item.places)-1].End:]
	if !item.loose() || item.words[0].syllable || strings.Trim(rest, "_-") != "" {
		return nil
	}
	return item
}

// readUnended lets the last word find those that start with it.
func (q *Query) readUnended(languages Languages) {
	item := q.last()
	if item != nil && len(item.words[len(item.words)-1].folded) >= minPrefix {
		item.addPhrase(item.words, true, unendedWeight, languages)
		item.addDerived(true, languages)
	}
}

// Adjacent returns the phrases in which item b stands right after item a, both as
// they were typed. There are none if a ends in a prefix.
func (q *Query) Adjacent(a, b int) []Reading {
	if q.Items[b].hint {
		return nil
	}
	var phrases []Reading
	for _, first := range q.Items[a].Readings {
		for _, second := range q.Items[b].Readings {
			if !first.Prefix && canFollow(&first, &second) {
				phrases = append(phrases, Reading{Terms: slices.Concat(first.Terms, second.Terms), Prefix: second.Prefix, Weight: asTyped})
			}
		}
	}
	return phrases
}

func canFollow(a, b *Reading) bool {
	return a.Weight == asTyped && b.Weight == asTyped && a.languages&b.languages != 0
}
