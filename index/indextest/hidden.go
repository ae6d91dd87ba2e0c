package indextest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
)

// randomWord draws from few syllables, so that many words are one edit apart, start
// one another, share a stem, or differ only in how they are written.
func randomWord(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	return pick("pas", "pos", "mül", "mul", "lan", "кни") + pick("", "", "", "-", "_", ".") +
		pick("ter", "tar", "Ter", "ment", "mental", "га") + pick("", "", "", "s", "ing", "en", "7")
}

func randomText(random *rand.Rand, words int) string {
	var text []string
	for range words {
		text = append(text, []string{randomWord(random), "the", "how"}[max(0, random.IntN(10)-7)])
	}
	return strings.Join(text, " ")
}

func randomQuery(random *rand.Rand) index.Query {
	letters := []rune(randomText(random, 1+random.IntN(3)))
	switch at := random.IntN(len(letters)); random.IntN(4) {
	case 0:
		letters = slices.Delete(letters, at, at+1)
	case 1:
		letters[at] = 'o'
	case 2:
		letters = letters[:len(letters)-random.IntN(3)]
	}
	return index.Query{
		Text: string(letters), Match: index.MatchBest, Partial: random.IntN(6) == 0, Synonyms: [][]string{{randomWord(random), randomText(random, 2)}},
		Principals: []acl.Principal{"staff"}, Sources: []string{source}, Limit: 1000,
	}
}

// hiddenDocuments gives two indexes the same documents for a reader, and one of them
// many more: for others, in another source, deleted, or hidden after they were written.
func hiddenDocuments(t *testing.T, plain, crowded Index) {
	random := rand.New(rand.NewPCG(7, 8))
	var visible, hidden []*index.Document
	for n := range 30 {
		visible = append(visible, in([]string{"en", "en", "de"}[n%3], fmt.Sprint(n), randomText(random, 4)))
		visible[n].ACL = []acl.ACL{acl.Public(), acl.GrantTo("staff")}[n%2]
	}
	// Twins, templates, listings and canonicals, of which some are hidden.
	for n := range 12 {
		d := framed(fmt.Sprint("twin", n), visible[n%8].Text+" {"+randomText(random, 2)+"}")
		d.Listing, d.Canonical = n%5 == 0, fmt.Sprint("https://example.com/", []string{"", "h"}[n%2], n%8)
		visible = append(visible, d)
	}
	var closed []index.ACLChange
	var deleted []index.Ref
	for n := range 120 {
		d := in([]string{"en", "de", "", "ru", "tr"}[n%5], fmt.Sprint("hidden", n), randomText(random, 20))
		if n < 30 {
			d = framed(fmt.Sprint("h", n), visible[n].Text+" {"+randomText(random, 5)+"}")
		}
		switch n % 4 {
		case 0:
			d.ACL = acl.GrantTo("board")
		case 1:
			d.Source = "other"
		case 2:
			closed = append(closed, index.ACLChange{Ref: d.Ref()})
		default:
			deleted = append(deleted, d.Ref())
		}
		hidden = append(hidden, d)
	}
	upsert(t, plain, visible...)
	upsert(t, crowded, slices.Concat(hidden, visible)...)
	must(t, crowded.Delete(t.Context(), deleted))
	supported(t, crowded.SetACL(t.Context(), closed))

	corrected, relaxed, folded := 0, 0, 0
	for range 100 {
		q := randomQuery(random)
		got, want := search(t, crowded, q), search(t, plain, q)
		summary := func(r *index.Result) string {
			var hits []string
			for _, hit := range r.Hits {
				hits = append(hits, fmt.Sprint(hit.Key, "+", hit.Duplicates))
			}
			slices.Sort(hits)
			return fmt.Sprintf("%d %q %v", r.Total, r.Corrected, hits)
		}
		equal(t, fmt.Sprintf("the result for %q beside hidden documents", q.Text), summary(got), summary(want))
		if want.Corrected != "" {
			corrected++
		}
		if want.Relaxed {
			relaxed++
		}
		if slices.ContainsFunc(want.Hits, func(hit index.Hit) bool { return hit.Duplicates > 0 }) {
			folded++
		}
	}
	if corrected < 10 || relaxed < 10 || folded < 10 {
		t.Errorf("only %d queries were corrected, %d relaxed and %d had twins", corrected, relaxed, folded)
	}
}
