package fulltext

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// divide makes the items of a chunk for the best match. The parts of a dotted name
// may stand apart in a document, and text without spaces may be a whole sentence.
func (p *parser) divide(words []word) (items []Item) {
	for len(words) > 0 {
		n := 1
		for n < len(words) && belongTogether(words[n-1], words[n]) {
			n++
		}
		item := Item{words: words[:n]}
		switch {
		case words[0].syllable:
			items = append(items, pairs(item.words)...)
		case p.apart[item.folded()]:
			for i := range n {
				items = append(items, Item{words: words[i : i+1]})
			}
		default:
			items = append(items, item)
		}
		words = words[n:]
	}
	return items
}

func belongTogether(a, b word) bool {
	if a.syllable || b.syllable {
		return a.syllable && b.syllable && a.End >= b.Start
	}
	first, _ := utf8.DecodeRuneInString(b.folded)
	abbreviation := len(a.folded) == 1 && len(b.folded) == 1
	return a.link != dot || unicode.IsDigit(first) || abbreviation
}

// qualifier reports whether the item only says where the next is, as a in a.b does.
func (item *Item) qualifier() bool { return !item.hint && item.words[len(item.words)-1].link == dot }

// pairs makes an item of each two neighbours in a run of characters, since it is
// not known where its words end. A character between particles is one too.
func pairs(run []word) (items []Item) {
	if len(run) <= 2 {
		return []Item{{words: run}}
	}
	particle := func(i int) bool { return i < 0 || i >= len(run) || isParticle(run[i].folded) }
	for i := range run {
		if !particle(i) && particle(i-1) && particle(i+1) {
			items = append(items, Item{words: run[i : i+1]})
		}
		if i+1 < len(run) {
			items = append(items, Item{words: run[i : i+2], filler: particle(i) || particle(i+1)})
		}
	}
	return items
}

// stopLanguages returns those in which the item is a stop word.
func (item *Item) stopLanguages() Languages {
	if !item.loose() {
		return 0
	}
	all := ^Languages(0)
	for _, w := range item.words {
		all &= stopLanguages(w.folded)
	}
	return all
}

// stop reports whether an item says nothing of a subject, in some language.
func (item *Item) stop() bool { return item.filler || item.stopLanguages() != 0 }

// language returns the one of which the query has the most stop words, if it has
// two. One may be chance: the German "war" is English too.
func (q *Query) language() Languages {
	var votes [languageCount]int
	for n := range q.Items {
		for l := range q.Items[n].stopLanguages().all() {
			votes[l]++
		}
	}
	most := slices.Max(votes[:])
	if most < 2 {
		return 0
	}
	return 1 << slices.Index(votes[:], most)
}

// excuseFillers takes the stop words of a sentence out of the requirements, if
// others are left. Else a long page that happens to have "how", "do" and "I" would
// come before the answer.
func (q *Query) excuseFillers() {
	language := q.language()
	isFiller := func(choice []int) bool {
		item := &q.Items[choice[0]]
		return len(choice) == 1 && (item.filler || item.stopLanguages()&language != 0)
	}
	telling := slices.DeleteFunc(slices.Clone(q.Required), isFiller)
	if len(telling) > 0 {
		q.Required = telling
	}
	// They are the dearest to look up, and tell something only beside few others, as
	// in "is not null".
	const fewOthers = 2
	optional := q.Optional()
	for n := range q.Items {
		item := &q.Items[n]
		item.filler = slices.Contains(optional, n)
		item.idle = item.stopWord() && len(q.Required) > fewOthers
	}
}

// stopWord reports whether the item is a filler that is known to be common.
func (item *Item) stopWord() bool { return item.filler && !item.words[0].syllable }

// fillers returns the items that were excused.
func (q *Query) fillers() []Item {
	return slices.DeleteFunc(slices.Clone(q.Items), func(item Item) bool { return !item.filler })
}
