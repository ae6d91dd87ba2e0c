package structure

import (
	"cmp"
	"slices"

	"github.com/spinne/spinne/extract/internal/flow"
)

// MinOwnBytes is the least text, a heading and a few words, that counts as a page's own.
const MinOwnBytes = 40

// someProse is a few sentences.
const someProse = 300

// template decides which parts of a whole text are template. tools are those
// that the outline has found.
func (r *regions) template(text *flow.Builder, tools []Span) []Span {
	size := text.Len()
	r.endLink(size)
	r.closeTo(0, size)
	always := slices.Concat(tools, r.outsideMain(size))
	with := func(counts func(suspect) bool) []Span {
		spans := slices.Clone(always)
		for _, s := range r.suspects {
			if counts(s) {
				spans = append(spans, s.Span)
			}
		}
		return merged(spans)
	}
	// No menu or footer has most of a page's prose, unless there is little.
	const muchProse = 1000
	prose := size - r.counts.linkBytes
	spans := with(func(s suspect) bool {
		if s.role == framing && r.main.length() == 0 {
			return s.prose <= max(prose/2, someProse)
		}
		return s.role == template || s.prose <= max(prose/2, muchProse)
	})
	if size-lengthOf(spans) < MinOwnBytes {
		// A list of links is all that the page has, or a name has misled.
		spans = with(func(s suspect) bool { return s.role == template || (s.role != noRole && s.length() <= size/2) })
	}
	if lengthOf(spans) == size {
		return nil
	}
	for i := range spans {
		spans[i].Start = text.Start(spans[i].Start)
	}
	return spans
}

// outsideMain returns all text around the main content, but for a page's heading
// that stands above it.
func (r *regions) outsideMain(size int) []Span {
	if r.main.length() == 0 {
		return nil
	}
	before, after := Span{0, r.main.Start}, Span{r.main.End, size}
	// Answers or comments may follow it.
	prose := after.length() - (r.counts.linkBytes - r.linkedInMain)
	if prose > max(r.main.length(), someProse) {
		after = Span{}
	}
	var above Span
	for _, h := range r.headings {
		switch {
		case h.level > 1 || h.Start >= r.main.End:
		case h.Start >= r.main.Start:
			return []Span{before, after}
		case !h.leadsAway && h.End <= r.main.Start:
			above = h.Span
		}
	}
	if r.hero.length() > 0 {
		above = r.hero
	}
	return []Span{{0, above.Start}, {above.End, before.End}, after}
}

// merged returns spans in order, joined where they touch, and none that is empty.
func merged(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var all []Span
	for _, s := range spans {
		last := len(all) - 1
		switch {
		case s.length() <= 0:
		case last >= 0 && s.Start <= all[last].End:
			all[last].End = max(all[last].End, s.End)
		default:
			all = append(all, s)
		}
	}
	return all
}

func lengthOf(spans []Span) (n int) {
	for _, s := range spans {
		n += s.length()
	}
	return n
}

// covers reports whether one of spans, which are in order, has all of s. The
// space or line break with which s may begin does not count.
func covers(spans []Span, s Span) bool {
	i, _ := slices.BinarySearchFunc(spans, s.End, func(t Span, end int) int { return cmp.Compare(t.End, end) })
	return i < len(spans) && spans[i].Start <= s.Start+1 && spans[i].Start < s.End
}
