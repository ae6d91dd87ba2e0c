package twin

import (
	"cmp"
	"slices"
)

// A Match is a document that may have the content of another.
type Match struct {
	ID          int64
	Fingerprint Fingerprint
}

// Possible returns those of all that share a key with another.
func Possible(all []Match) (twins []Match) {
	counts := make(map[uint64]int32, 2*len(all))
	for _, t := range all {
		content, address := t.Fingerprint.Keys()
		counts[content]++
		counts[address]++
	}
	if len(counts) == 2*len(all) {
		return nil
	}
	for _, t := range all {
		if content, address := t.Fingerprint.Keys(); counts[content] > 1 || counts[address] > 1 {
			twins = append(twins, t)
		}
	}
	return twins
}

// A Group is the matches that make one hit. The first is the one that is shown.
type Group []Match

// maxComparisons bounds the work for the matches with one canonical. A site may give
// the same to all of its pages.
const maxComparisons = 1 << 16

// Groups returns the groups of two or more: those with the same content, and those
// with one canonical and nearly the same. They do not depend on the order of twins.
func Groups(twins []Match) []Group {
	slices.SortFunc(twins, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Fingerprint[aliasAt:], b.Fingerprint[aliasAt:]), cmp.Compare(a.ID, b.ID))
	})
	parents := make([]int, len(twins))
	root := func(i int) int {
		for parents[i] != i {
			parents[i] = parents[parents[i]]
			i = parents[i]
		}
		return i
	}
	byContent, byAddress := map[uint64]int{}, map[uint64][]int{}
	for i, t := range twins {
		content, address := t.Fingerprint.Keys()
		if _, ok := byContent[content]; !ok {
			byContent[content] = i
		}
		parents[i], byAddress[address] = byContent[content], append(byAddress[address], i)
	}
	for _, sharing := range byAddress {
		var leaders []int
		for _, i := range sharing {
			at := slices.IndexFunc(leaders, func(l int) bool { return twins[l].Fingerprint.Near(twins[i].Fingerprint) })
			if at >= 0 {
				parents[root(i)] = root(leaders[at])
			} else if len(leaders) <= maxComparisons/len(sharing) {
				leaders = append(leaders, i)
			}
		}
	}
	groups := make([]Group, len(twins))
	for i, t := range twins {
		groups[root(i)] = append(groups[root(i)], t)
	}
	groups = slices.DeleteFunc(groups, func(g Group) bool { return len(g) < 2 })
	for _, g := range groups {
		g.arrange()
	}
	return groups
}

// arrange puts first the twin that another names as its canonical, or else that with the
// shortest URL.
func (g Group) arrange() {
	named := map[uint64]bool{}
	for _, t := range g {
		if _, address := t.Fingerprint.Keys(); t.Fingerprint.alias() {
			named[address] = true
		}
	}
	rank := func(t Match) int {
		if _, address := t.Fingerprint.Keys(); named[address] && !t.Fingerprint.alias() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(g, func(a, b Match) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Fingerprint.shortness(), b.Fingerprint.shortness()))
	})
}
