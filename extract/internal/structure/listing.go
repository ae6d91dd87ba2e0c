package structure

import (
	"regexp"
	"slices"

	"github.com/spinne/spinne/index/field"
)

// listingTitle matches how blogs, wikis and web servers name their listings, in English and German.
var listingTitle = regexp.MustCompile(`^(Index of /|Directory listing for /|(Tag|Category|Author|Archives?|Month|Year|Schlagwort|Kategorie|Archiv):|(Posts|Articles|Pages) tagged )`)

// IsListing reports whether a page with this title is there to lead to others.
func (p *Page) IsListing(title string) bool {
	r := p.regions
	isNamedSo := len(r.linksAway) > 0 && (listingTitle.MatchString(title) || listingTitle.MatchString(p.mainHeading().of(p.Text)))
	own := slices.DeleteFunc(slices.Clone(r.headings), func(h heading) bool { return covers(p.Template, h.Span) })
	return r.listing || isNamedSo || hasTeasers(p, own) || r.isMostlyLinks(p)
}

// hasTeasers reports whether most of a page's headings, from early on, lead to other pages.
func hasTeasers(p *Page, own []heading) bool {
	const maxLead = 500
	teasers := slices.DeleteFunc(slices.Clone(own), func(h heading) bool { return !h.leadsAway })
	if len(teasers) < 2 || 2*len(teasers) <= len(own) {
		return false
	}
	// An article has its text between its h1 and the next teaser.
	lead := Span{0, len(p.Text)}
	if i := slices.IndexFunc(own, func(h heading) bool { return h.level == 1 && !h.leadsAway }); i >= 0 {
		lead.Start = own[i].End
	}
	if i := slices.IndexFunc(teasers, func(h heading) bool { return h.Start >= lead.Start }); i >= 0 {
		lead.End = teasers[i].Start
	}
	return p.OwnBefore(lead.End)-p.OwnBefore(lead.Start) <= maxLead
}

// isMostlyLinks reports whether a page has little of its own but links to others.
func (r *regions) isMostlyLinks(p *Page) bool {
	const minLinks = 5
	links, linked := 0, 0
	for _, words := range r.linksAway {
		if !covers(p.Template, words) {
			links++
			linked += words.length()
		}
	}
	return links >= minLinks && 2*linked > len(p.Text)-lengthOf(p.Template)
}

// Facets returns the fields that the rules ask for.
func (p *Page) Facets() field.List {
	const maxBytes = 200
	var facets field.List
	for _, v := range p.regions.facets {
		text := v.text.of(p.Text)
		if text == "" || len(text) > maxBytes || slices.Contains(facets.Texts(v.name), text) {
			continue
		}
		i := slices.IndexFunc(facets, func(f field.Field) bool { return f.Name == v.name })
		if i < 0 {
			i, facets = len(facets), append(facets, field.Field{Name: v.name, Facet: true})
		}
		facets[i].Values = append(facets[i].Values, field.Value{Text: text})
	}
	return facets
}
