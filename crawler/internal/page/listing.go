package page

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index/field"
)

// A Listing is a sitemap's entry for a page.
type Listing struct {
	// File is the sitemap with the entry; Root the one that led to it, if another.
	File string
	Root string
	// Discovered says that only robots.txt vouches for the sitemap.
	Discovered bool
	// Doubtful says that the sitemap was not read to its end, so that it may
	// have more to say about the page.
	Doubtful bool
	// Pass numbers the reading of the sitemaps that last saw the entry.
	Pass int64
	// Via is set on an inherited listing: it is the key of the listed page,
	// which redirects here.
	Via string

	LastMod   time.Time
	DateOnly  bool
	Published time.Time
	// Interval is the changefreq; nil if there is none.
	Interval *time.Duration
	// Priority is in hundredths above the default of 0.5.
	Priority int
	Fields   field.List
	ACL      acl.ACL
	// ACLError says why the entry's ACL is unreadable.
	ACLError string
}

// Never is the [Listing.Interval] of a page that does not change.
const Never = time.Duration(1<<63 - 1)

// HasACL reports whether the entry has an ACL, readable or not.
func (l Listing) HasACL() bool { return l.ACL != nil || l.ACLError != "" }

// Vouches reports whether the entry may open a page to readers, and not only
// close it.
func (l Listing) Vouches() bool { return !l.Discovered && !l.Doubtful }

// content is the listing without what passes add to it, in a form that compares.
func (l Listing) content() string {
	l.Pass, l.Doubtful = 0, false
	var c coder
	l.code(&c)
	return string(c.out)
}

func marshal[T any](v T) []byte {
	data, _ := json.Marshal(v) // only a date past the year 9999 fails, and sitemaps cannot give one
	return data
}

// maxListings is the number of entries for one page after which more are merged.
const maxListings = 16

// List adds an entry of the current pass. Until [Page.Prune] a new entry is
// doubtful, and older ones stay.
func (p *Page) List(l Listing) {
	l.Doubtful = true
	p.Listings = slices.Clone(p.Listings)
	if len(p.Listings) > 0 {
		content := l.content()
		if i := slices.IndexFunc(p.Listings, func(old Listing) bool { return old.content() == content }); i >= 0 {
			p.Listings[i].Pass = l.Pass
			return
		}
	}
	if n := len(p.Listings); n >= maxListings {
		if last := &p.Listings[n-1]; last.Pass == l.Pass && last.Discovered == l.Discovered && last.Doubtful {
			last.absorb(l)
			return
		}
	}
	p.Listings = append(p.Listings, l)
}

func (l *Listing) absorb(other Listing) {
	if l.ACL == nil {
		l.ACL = other.ACL
	} else if other.ACL != nil {
		l.ACL = l.ACL.And(other.ACL)
	}
	l.ACLError = cmp.Or(l.ACLError, other.ACLError)
	l.Fields = union(l.Fields, other.Fields)
	if other.LastMod.After(l.LastMod) {
		l.LastMod, l.DateOnly = other.LastMod, other.DateOnly
	}
}

func union(fields, more field.List) field.List {
	known := len(fields)
	for _, f := range more {
		if !slices.ContainsFunc(fields[:known], func(g field.Field) bool { return g.Name == f.Name && slices.Equal(marshal(f), marshal(g)) }) {
			fields = append(slices.Clip(fields), f)
		}
	}
	return fields
}

// Relist takes in entries that were looked up for this page alone, between or
// beside passes. Those of a file that was read whole replace that file's old ones.
func (p *Page) Relist(entries []Listing, pass int64, failed map[string]bool) {
	for _, old := range p.Listings {
		pass = max(pass, old.Pass)
	}
	p.Listings = slices.DeleteFunc(slices.Clone(p.Listings), func(old Listing) bool {
		return old.Via == "" && !failed[old.File] && slices.ContainsFunc(entries, func(l Listing) bool { return l.File == old.File })
	})
	for _, l := range entries {
		l.Pass = pass
		p.List(l)
	}
	for i, l := range p.Listings {
		if l.Via == "" && !failed[l.File] && slices.ContainsFunc(entries, func(e Listing) bool { return e.File == l.File }) {
			p.Listings[i].Doubtful = false
		}
	}
}

// A Pass is one reading of all sitemaps, with what could not be read.
type Pass struct {
	Number int64
	// Delta says that the sitemaps list changes only.
	Delta bool
	// ConfiguredFailed says that a configured sitemap or a child of one failed.
	// DiscoveryFailed says that a robots.txt did, and any sitemap may be missing.
	ConfiguredFailed, DiscoveryFailed bool
	// Failed has the sitemaps that were not read to their end, and their roots.
	Failed map[string]bool
}

// Prune drops the entries that the sitemaps are known to have no longer. An
// entry that may sit in a sitemap that failed stays, so no failure widens an ACL.
func (p *Page) Prune(pass Pass) (changed bool) {
	current := func(l Listing) bool { return l.Via == "" && l.Pass == pass.Number }
	listed := slices.ContainsFunc(p.Listings, func(l Listing) bool { return current(l) && !l.Discovered && !pass.Failed[l.File] })
	kept := slices.DeleteFunc(slices.Clone(p.Listings), func(old Listing) bool {
		if old.Via != "" || current(old) {
			return false
		}
		replaced := slices.ContainsFunc(p.Listings, func(l Listing) bool { return current(l) && l.File == old.File })
		switch {
		case replaced:
			return !pass.Failed[old.File]
		case pass.Delta && !listed:
			return false
		case old.Discovered:
			return !pass.DiscoveryFailed && !pass.Failed[cmp.Or(old.Root, old.File)]
		}
		return !pass.ConfiguredFailed
	})
	changed = len(kept) != len(p.Listings)
	for i, l := range kept {
		if l.Doubtful && current(l) && !pass.Failed[l.File] {
			kept[i].Doubtful, changed = false, true
		}
	}
	p.Listings = kept
	return changed
}

// Listed reports whether a sitemap lists the page itself.
func (p *Page) Listed() bool {
	return slices.ContainsFunc(p.Listings, func(l Listing) bool { return l.Via == "" })
}

// Inherits reports whether a listed page redirects to p.
func (p *Page) Inherits() bool {
	return slices.ContainsFunc(p.Listings, func(l Listing) bool { return l.Via != "" })
}

// ListingsForTarget returns the listings that the target of p's redirect inherits: p's
// own and, unless ownOnly, those that p inherited.
func (p *Page) ListingsForTarget(ownOnly bool) []Listing {
	var out []Listing
	for _, l := range p.Listings {
		if l.Via == "" || !ownOnly {
			l.Via, l.Pass = cmp.Or(l.Via, p.Key), 0
			out = append(out, l)
		}
	}
	return out
}

// MergeInherited joins what several redirects pass on to one page. Two of them
// may have inherited from the same listed page.
func MergeInherited(have, more []Listing) []Listing {
	return append(have, slices.DeleteFunc(more, func(l Listing) bool {
		return slices.ContainsFunc(have, func(h Listing) bool { return h.Via == l.Via })
	})...)
}

// Inherit replaces what p has inherited from the same pages as listings.
func (p *Page) Inherit(listings []Listing) (changed bool) {
	if len(listings) == 0 {
		return false
	}
	all := slices.DeleteFunc(slices.Clone(p.Listings), func(old Listing) bool {
		return slices.ContainsFunc(listings, func(l Listing) bool { return l.Via == old.Via })
	})
	for _, l := range listings {
		if l.Via != p.Key {
			all = append(all, l)
		}
	}
	slices.SortStableFunc(all, func(a, b Listing) int { return cmp.Compare(a.Via, b.Via) })
	changed = !slices.EqualFunc(all, p.Listings, func(a, b Listing) bool { return a.content() == b.content() && a.Doubtful == b.Doubtful })
	p.Listings = all
	return changed
}

// A Summary is what a page's listings say together.
type Summary struct {
	// Date is the latest lastmod, or else the latest publication date.
	Date time.Time
	// Fields is all metadata; Vouched that of entries that vouch.
	Fields, Vouched field.List
	// Hash covers what goes into the document, ACLHash the ACLs.
	Hash, ACLHash string
}

// Summarize merges listings, in a way that does not depend on their order.
// Inherited ones add their ACLs to the hash and, if passOn, their metadata.
func Summarize(listings []Listing, passOn bool) Summary {
	var s Summary
	if len(listings) == 0 {
		return s
	}
	if len(listings) > 1 {
		listings = slices.SortedFunc(slices.Values(listings), func(a, b Listing) int { return cmp.Compare(a.content(), b.content()) })
	}
	var lastMod, published time.Time
	var acls []string
	for _, l := range listings {
		if l.HasACL() {
			acls = append(acls, l.ACL.Key()+l.ACLError)
		}
		outdated := slices.ContainsFunc(listings, func(m Listing) bool { return m.Via == l.Via && m.File == l.File && m.Pass > l.Pass && !m.Doubtful })
		if outdated || l.Via != "" && !passOn {
			continue
		}
		s.Fields = union(s.Fields, l.Fields)
		if l.Vouches() {
			s.Vouched = union(s.Vouched, l.Fields)
		}
		if l.Via == "" { // an entry's lastmod says nothing about the page it redirects to
			lastMod, published = later(lastMod, l.LastMod), later(published, l.Published)
		}
	}
	if s.Date = lastMod; s.Date.IsZero() {
		s.Date = published
	}
	if !s.Date.IsZero() || len(s.Fields) > 0 {
		s.Hash = Hash(append(marshal(s.Date), marshal(s.Fields)...))
	}
	if len(acls) > 0 {
		s.ACLHash = Hash(marshal(acls))
	}
	return s
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// FreshBySitemap reports whether the page's entries say that it has not changed since
// it was read. Entries of discovered sitemaps count only if trustAll.
func (r *Rules) FreshBySitemap(p *Page, now time.Time, trustAll bool) bool {
	listed := Summarize(p.Listings, r.PassOn)
	answered := p.Last.Outcome.Status/100 == 2 && p.Last.Outcome.Reason != Gone
	if p.Failures > 0 || p.Last.Rechecks > 0 || !answered || p.Last.Listed != listed.Hash || p.Last.ListedACL != listed.ACLHash {
		return false
	}
	read := time.Unix(p.Last.At, 0)
	fresh := false
	for _, l := range p.Listings {
		if l.Via != "" || l.Discovered && !trustAll {
			continue
		}
		// A date without a zone may be any day between UTC+14 and UTC-12.
		sameDay := l.DateOnly && read.After(l.LastMod.Add(-14*time.Hour)) && read.Before(l.LastMod.Add(36*time.Hour))
		if sameDay || l.Interval != nil && now.Sub(read) >= *l.Interval {
			return false
		}
		fresh = fresh || l.Interval != nil || !l.LastMod.IsZero()
	}
	return fresh
}
