package fulltext

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// addressTerm is the term by which the document with a URL is found.
func addressTerm(address string) string {
	sum := sha256.Sum256([]byte(address))
	return "@" + hex.EncodeToString(sum[:8])
}

// redirectName returns the name under which a page shows its canonical, as a wiki's
// redirect does: its URL and its text have it, and the canonical URL has another.
func (t *Text) redirectName() string {
	if t.Canonical == "" {
		return ""
	}
	name, target := nameIn(t.URL), nameIn(t.Canonical)
	if name == "" || target == "" || name == target || !hasWords(t.Body, name) {
		return ""
	}
	return name
}

// nameIn returns what a URL calls its page: /wiki/Time_off and ?title=Time_off are "Time off".
func nameIn(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	name := cmp.Or(u.Query().Get("title"), path.Base(u.Path))
	return strings.Trim(strings.ReplaceAll(name, "_", " "), " ./")
}

// hasWords reports whether a text has words as they are, and not just inside longer ones.
func hasWords(text, words string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], words)
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+at])
		from += at + len(words)
		after, _ := utf8.DecodeRuneInString(text[from:])
		if kindOf(before) != letter && kindOf(after) != letter {
			return true
		}
	}
}

// redirectNotice returns the short note in brackets that ends with the [Text.redirectName],
// such as "(Redirected from Time off)". It is empty if there is none.
func (t *Text) redirectNotice() Span {
	const reach = 80
	name := t.redirectName()
	at := strings.Index(t.Body, name+")")
	if name == "" || at < 0 {
		return Span{}
	}
	from := max(0, at-reach)
	open := strings.LastIndexAny(t.Body[from:at], "()\n")
	if open < 0 || t.Body[from+open] != '(' {
		return Span{}
	}
	return Span{from + open, at + len(name) + 1}
}

// An alias is a hit that names a canonical.
type alias struct {
	canonical   string
	fingerprint Fingerprint
}

// canonicals calls found with the index of each alias whose canonical the search may
// show and has nearly its content, though it did not match: the name of a wiki's
// redirect is not on its target.
func (p *pager[D]) canonicals(ctx context.Context, aliases []alias, found func(int, readDocument[D])) error {
	const atOnce = 50 // OpenSearch takes 1,024 bytes for one place of a query
	var targets []string
	for _, a := range aliases {
		if a.fingerprint.Valid() {
			targets = append(targets, addressTerm(a.canonical))
		}
	}
	for group := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(targets))), atOnce) {
		item := Item{Weight: 1}
		for _, term := range group {
			item.add(en, []string{term}, false, asTyped)
		}
		matches, err := p.corpus.Find(ctx, &Query{Items: []Item{item}, Required: [][]int{{0}}}, Order{Keep: 2 * atOnce})
		if err != nil {
			return err
		}
		unfolded := slices.DeleteFunc(matches.First, func(c Candidate) bool { return p.groups[c.ID] != nil })
		err = p.each(ctx, unfolded, func(_ int, d readDocument[D]) {
			f := d.text.Fingerprint("", "")
			if d.text.Canonical != "" || !f.Valid() {
				return
			}
			i := slices.IndexFunc(aliases, func(a alias) bool {
				return a.canonical == d.text.URL && a.fingerprint.Valid() && a.fingerprint.near(f)
			})
			if i >= 0 {
				found(i, d)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
