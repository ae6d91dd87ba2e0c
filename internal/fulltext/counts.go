package fulltext

// AddCount is [MatchPositions.Add] for an index that knows how often a part has a
// reading, but not where. Parts must come in order. No item is taken to follow
// another: that is for [Together] to say.
func (e *MatchPositions) AddCount(item, reading int, part Part, count int) {
	const apart = 2 * maxQueryWords // more than the length of any item
	for i := range min(count, maxOccurrences) {
		e.Add(item, reading, part, i*apart)
	}
}

// Together adds to the result of [MatchPositions.TermScores] that the item at i stands
// right after the one before it.
func Together(termScores []float64, i int) {
	termScores[i-1] += togetherWeight
	termScores[i] += togetherWeight
}

// Adjacent returns the phrases in which item b stands right after item a, one
// for each language. There are none if a ends in a prefix.
func (q *Query) Adjacent(a, b int) []Reading {
	var phrases []Reading
	for l := range languageCount {
		if first, second := q.Items[a].Readings[l], q.Items[b].Readings[l]; !first.Prefix {
			phrases = append(phrases, Reading{append(first.Terms[:len(first.Terms):len(first.Terms)], second.Terms...), second.Prefix})
		}
	}
	return phrases
}

// What an index that does its own scoring needs to come close to [Score].
const (
	TitleWeight    = titleWeight
	TogetherWeight = togetherWeight
)

// ReadingWeight returns what a match of an item's numbered reading counts for.
func ReadingWeight(reading int) float64 {
	if reading == compound {
		return compoundWeight
	}
	return 1
}

// MaxPhrase is the most words that an item can have.
const MaxPhrase = maxQueryWords
