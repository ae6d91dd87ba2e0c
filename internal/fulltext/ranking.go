package fulltext

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Undated is the [Date] of a document without one.
const Undated = math.MinInt64

// Date returns the number by which a time is sorted and compared.
func Date(t time.Time) int64 {
	const farthest = 1 << 40 // seconds; well past the year 9999, well short of overflow
	if t.IsZero() {
		return Undated
	}
	return min(max(t.Unix(), -farthest), farthest)*1e6 + int64(t.Nanosecond()/1e3)
}

// InRange reports whether a [Date] lies in [from, to). A bound that is Undated
// is open, and an undated document is only in the range without bounds.
func InRange(date, from, to int64) bool {
	return date >= from && (to == Undated || date < to && date != Undated)
}

// A Candidate is a document that matches. ID breaks ties.
type Candidate struct {
	ID    int64
	Date  int64
	Score float64
}

// An Order says which matches come first, and how many of them are wanted. Without
// Newest or Oldest it is those with the best score. Undated ones come last.
type Order struct {
	Newest, Oldest bool
	Keep           int
}

// Dated reports whether the order needs the candidates' dates.
func (o Order) Dated() bool { return o.Newest || o.Oldest }

// Matches are what a [Corpus] found.
type Matches struct {
	Total int
	// First are the first of them, in order.
	First []Candidate
	// Tally counts the values of them all.
	Tally Tally
}

// A Ranking keeps the first of the candidates that it is offered.
type Ranking struct {
	Order

	total int
	kept  []Candidate
	bar   *Candidate // the last one that was needed when kept was cut
}

// Add offers a candidate.
func (r *Ranking) Add(c Candidate) {
	r.total++
	if r.bar != nil && r.compare(c, *r.bar) > 0 {
		return
	}
	r.kept = append(r.kept, c)
	if len(r.kept) > 2*r.Keep {
		slices.SortFunc(r.kept, r.compare)
		r.kept, r.bar = r.kept[:r.Keep], new(r.kept[r.Keep-1])
	}
}

// Matches returns the outcome, with the tally of the same candidates.
func (r *Ranking) Matches(tally Tally) Matches {
	slices.SortFunc(r.kept, r.compare)
	return Matches{r.total, r.kept[:min(r.Keep, len(r.kept))], tally}
}

func (r *Ranking) compare(a, b Candidate) int {
	switch {
	case a.Date == b.Date, !r.Dated():
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID))
	case r.Newest, a.Date == Undated, b.Date == Undated:
		return cmp.Compare(b.Date, a.Date)
	}
	return cmp.Compare(a.Date, b.Date)
}
