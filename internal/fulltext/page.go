package fulltext

import (
	"cmp"
	"context"
	"slices"
)

// rescored is the number of first matches whose text is read, so that the score of
// their best section can be added. That only lifts them, so they stay the first.
const rescored = 20

// An Answer is one page of hits of type H.
type Answer[H any] struct {
	Total int
	Hits  []H
	Tally Tally
	// Corrected is the text as it was searched, if that is not the request's.
	Corrected string
	// Relaxed says that the first hit of all lacks some of the words.
	Relaxed bool
}

// Search answers a request from a corpus, given how to get the text of a document
// and how to make its hit.
func Search[D, H any](ctx context.Context, c Corpus[D], r Request, textOf func(D) *Text, hitOf func(D, Excerpt, float64) H) (Answer[H], error) {
	r.Limit = cmp.Or(r.Limit, 10)
	found, err := selectDocuments(ctx, c, r)
	answer := Answer[H]{Total: found.Total, Tally: found.Tally, Corrected: found.corrected}
	if err != nil || len(found.First) == 0 {
		return answer, err
	}
	analyzer := BorrowAnalyzer()
	defer analyzer.Release()
	p := &pager[D]{
		corpus: c, selection: found, textOf: textOf, read: map[int64]readDocument[D]{},
		scorer: newSectionScorer(found.query, analyzer),
	}
	// Which hit is the first only matters for later pages if it may lack a stop word.
	mayLack := found.complete > 0 && len(found.query.fillers()) > 0
	byScore := !r.Newest && !r.Oldest && len(found.query.Required) > 0
	if byScore && (r.Offset < rescored || mayLack) {
		if err := p.rescore(ctx); err != nil {
			return answer, err
		}
	}
	answer.Relaxed = found.complete == 0
	if mayLack {
		err := p.each(ctx, p.First[:1], func(_ int, d readDocument[D]) { answer.Relaxed = !hasAll(analyzer, d.text, found.query.fillers()) })
		if err != nil {
			return answer, err
		}
	}

	page := p.First[min(r.Offset, len(p.First)):]
	page = page[:min(r.Limit, len(page))]
	hits := make([]*H, len(page))
	err = p.each(ctx, page, func(i int, d readDocument[D]) {
		hits[i] = new(hitOf(d.document, p.scorer.excerpt(d.text, d.section.at), page[i].Score))
	})
	for _, hit := range hits {
		if hit != nil {
			answer.Hits = append(answer.Hits, *hit)
		}
	}
	return answer, err
}

// A pager reads the documents of a selection.
type pager[D any] struct {
	selection
	corpus Corpus[D]
	textOf func(D) *Text
	scorer *sectionScorer
	read   map[int64]readDocument[D] // those that were rescored
}

type readDocument[D any] struct {
	document D
	text     *Text
	section  bestSection
}

// each calls use with the document of each candidate and its index, in any order.
func (p *pager[D]) each(ctx context.Context, candidates []Candidate, use func(int, readDocument[D])) error {
	var ids []int64
	places := map[int64]int{}
	for i, c := range candidates {
		if d, ok := p.read[c.ID]; ok {
			use(i, d)
		} else {
			ids, places[c.ID] = append(ids, c.ID), i
		}
	}
	if ids == nil {
		return nil
	}
	return p.corpus.Load(ctx, ids, func(id int64, d D) {
		text := p.textOf(d)
		use(places[id], readDocument[D]{d, text, p.scorer.find(text)})
	})
}

// rescore adds their best sections' scores to the first matches, and sorts them anew.
func (p *pager[D]) rescore(ctx context.Context) error {
	first := p.First[:min(rescored, len(p.First))]
	err := p.each(ctx, first, func(i int, d readDocument[D]) {
		first[i].Score += d.section.score
		if len(d.text.Body) <= maxExamined { // or it takes too much memory
			p.read[first[i].ID] = d
		}
	})
	byScore := func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) }
	complete, relaxed := first[:min(p.complete, len(first))], first[min(p.complete, len(first)):]
	slices.SortStableFunc(complete, byScore)
	slices.SortStableFunc(relaxed, byScore)
	for i := 0; i < len(complete) && len(relaxed) > 0; i++ {
		complete[i].Score += relaxed[0].Score // so that scores fall from hit to hit
	}
	return err
}

// hasAll reports whether a text has all of some items.
func hasAll(a *Analyzer, t *Text, items []Item) bool {
	m, found := NewMatcher(a, items), map[int]bool{}
	for part := range PartCount {
		for piece := range t.pieces(part) {
			m.find(piece[:min(len(piece), maxExamined)], t.Languages, false, func(o occurrence) bool {
				found[o.item] = true
				return len(found) < len(items)
			})
		}
	}
	return len(found) == len(items)
}
