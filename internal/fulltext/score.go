package fulltext

import (
	"math"
	"slices"
)

// A document's score is the sum, over the query's items, of the item's [IDF]
// times its term score in the document. The term score is BM25's, with additions
// for the title and for items that stand together as they do in the query.
const (
	saturation     = 1.2  // BM25's k1
	lengthEffect   = 0.75 // BM25's b
	fieldWeight    = 2    // a word in a field counts as this many in the body
	titleWeight    = 2    // the termScore added by a title of usual length
	usualTitle     = 40   // bytes
	togetherWeight = 0.5
	compoundWeight = 0.2
	maxOccurrences = 32 // more would hardly change the termScore
)

// A Size is the rounded lengths of a document's body and title, in [SizeBits]
// bits, so that an index can have it at hand without a look-up.
type Size uint16

// SizeBits is the number of bits that a [Size] uses.
const SizeBits = 10

// SizeOf returns the size for a title and body of so many bytes.
func SizeOf(title, body int) Size {
	return Size(min(127, int(math.Round(4*math.Log2(float64(body+1)))))<<3 | min(7, title/16))
}

func (s Size) body() float64 {
	quarterSteps := [4]float64{1, 1.189207, 1.414214, 1.681793}
	return float64(uint64(1)<<(s>>5)) * quarterSteps[s>>3&3]
}

func (s Size) title() float64 { return float64(s&7)*16 + 8 }

// IDF is BM25's inverse document frequency of an item that so many documents have.
func IDF(having, documents int64) float64 {
	return math.Log(1 + (float64(max(documents-having, 0))+0.5)/(float64(having)+0.5))
}

// MatchPositions are where one document has the items of a query.
type MatchPositions struct {
	query      *Query
	ranked     []int
	places     [][readingCount][]place // by item and reading, ascending
	termScores []float64
}

// A place is a part and, in the low 32 bits, a word's number in it.
type place int64

// NewMatchPositions returns empty positions for q.
func NewMatchPositions(q *Query) *MatchPositions {
	ranked := q.Ranked()
	return &MatchPositions{q, ranked, make([][readingCount][]place, len(q.Items)), make([]float64, len(ranked))}
}

// Reset empties e for the next document.
func (e *MatchPositions) Reset() {
	for n := range e.places {
		for r, places := range e.places[n] {
			e.places[n][r] = places[:0]
		}
	}
}

// Add records that a reading of an item starts at a word of a part, and reports
// whether more of its places are of use. They must come in order.
func (e *MatchPositions) Add(item, reading int, part Part, word int) (more bool) {
	places, p := &e.places[item][reading], place(part)<<32|place(word)
	if n := len(*places); n < maxOccurrences && (n == 0 || (*places)[n-1] < p) {
		*places = append(*places, p)
	}
	return len(*places) < maxOccurrences
}

// Has reports whether the document has an item.
func (e *MatchPositions) Has(item int) bool {
	return slices.ContainsFunc(e.places[item][:], func(places []place) bool { return len(places) > 0 })
}

// Matches reports whether the document matches the query.
func (e *MatchPositions) Matches() bool {
	for _, choice := range e.query.Required {
		if !slices.ContainsFunc(choice, e.Has) {
			return false
		}
	}
	return !e.query.Wordless && !slices.ContainsFunc(e.query.Excluded, e.Has)
}

// TermScores returns the term score of each item in [Query.Ranked], given the mean
// length of all bodies. The next call overwrites the result.
func (e *MatchPositions) TermScores(size Size, meanBody float64) []float64 {
	bodyNorm := saturation * (1 - lengthEffect + lengthEffect*size.body()/max(meanBody, 1))
	inTitle := titleWeight * (saturation + 1) / (1 + saturation*(1-lengthEffect+lengthEffect*size.title()/usualTitle))
	for i, n := range e.ranked {
		e.termScores[i] = 0
		for r, places := range e.places[n] {
			if len(places) == 0 {
				continue
			}
			var count [PartCount]float64
			for _, p := range places {
				count[p>>32]++
			}
			frequency := count[Body] + fieldWeight*count[Fields]
			termScore := frequency*(saturation+1)/(frequency+bodyNorm) + min(count[Title], 1)*inTitle
			if r == compound {
				termScore *= compoundWeight
			}
			e.termScores[i] = max(e.termScores[i], termScore)
		}
		if i > 0 && e.follows(e.ranked[i-1], n) {
			e.termScores[i-1] += togetherWeight
			e.termScores[i] += togetherWeight
		}
	}
	return e.termScores
}

// follows reports whether item b stands right after item a somewhere.
func (e *MatchPositions) follows(a, b int) bool {
	length := place(len(e.query.Items[a].Readings[0].Terms))
	for l := range languageCount {
		for before, after := e.places[a][l], e.places[b][l]; len(before) > 0 && len(after) > 0; {
			switch end := before[0] + length; {
			case end == after[0]:
				return true
			case end < after[0]:
				before = before[1:]
			default:
				after = after[1:]
			}
		}
	}
	return false
}

// Score combines the term scores and IDFs of the items in [Query.Ranked]. A
// lone item needs no IDF, which spares an index from counting it.
func Score(termScores, idfs []float64) float64 {
	if len(termScores) == 1 {
		return termScores[0]
	}
	score := 0.0
	for i, termScore := range termScores {
		score += termScore * idfs[i]
	}
	return score
}
