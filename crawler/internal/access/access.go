// Package access works out a page's ACL from its sitemap entries and the
// source's settings. Whatever is in doubt admits fewer readers.
package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/index/field"
)

// A Policy is the settings that decide ACLs.
type Policy struct {
	Rules acl.Rules
	// Default is the ACL where nothing else applies. Explicit says that the
	// application chose it.
	Default  acl.ACL
	Explicit bool
	// Func may replace the ACL that the rest gives.
	Func      func(url string, fields field.List, proposed acl.ACL) (acl.ACL, error)
	DenyFirst bool
	// PassOn makes the target of a redirect count as listed.
	PassOn      bool
	FieldPrefix string
}

// Carried says which of a source's sitemaps have ever had an ACL.
type Carried struct {
	Configured bool `json:"configured,omitempty"`
	Any        bool `json:"any,omitempty"`
}

// Note takes in one entry.
func (c *Carried) Note(l page.Listing) {
	if l.HasACL() {
		c.Any, c.Configured = true, c.Configured || !l.Discovered
	}
}

// Sitemaps is what is known about the source's sitemaps.
type Sitemaps struct {
	Carried Carried
	// Incomplete says that a sitemap that may hold ACLs could not be read.
	Incomplete bool
}

// NeedsFields reports whether ACLs depend on a page's extracted fields.
func (p *Policy) NeedsFields() bool { return p.Func != nil || len(p.Rules.Fields()) > 0 }

// FieldsDecide reports whether extracted fields can make a difference to a page's ACL.
func (p *Policy) FieldsDecide(pg *page.Page) bool {
	e, _ := p.sort(pg.Listings) // an unreadable ACL admits nobody anyway
	return p.Func != nil || (p.NeedsFields() && len(e.deciding) == 0)
}

// entries sorts the ACLs in a page's listings by the weight they have.
type entries struct {
	deciding, narrowing []acl.ACL
	listed, vouched     bool // by any sitemap; by a configured one
}

func (p *Policy) sort(listings []page.Listing) (entries, error) {
	var e entries
	for _, l := range listings {
		if l.ACLError != "" {
			return e, fmt.Errorf("its ACL in %s is unreadable: %s", l.File, l.ACLError)
		}
		own := (l.Via == "" || p.PassOn) && !l.Doubtful
		e.listed, e.vouched = e.listed || own, e.vouched || own && !l.Discovered
		if l.ACL != nil && own && !l.Discovered {
			e.deciding = append(e.deciding, l.ACL)
		} else if l.ACL != nil {
			e.narrowing = append(e.narrowing, l.ACL)
		}
	}
	return e, nil
}

// ACL returns the ACL of a page with the given extracted fields. It fails with
// [page.ErrWait], or with the cause of an unreadable ACL.
func (p *Policy) ACL(pg *page.Page, extracted field.List, s Sitemaps) (acl.ACL, error) {
	e, err := p.sort(pg.Listings)
	if err != nil {
		return nil, err
	}
	if s.Incomplete && !e.vouched && (!pg.Doc.Present || pg.Doc.Foreign) {
		return nil, page.ErrWait
	}
	summary := page.Summarize(pg.Listings, p.PassOn)
	result, err := p.decide(pg.URL(), e, p.fields(summary.Vouched, extracted), s.Carried)
	if err != nil {
		return nil, err
	}
	if len(summary.Fields) != len(summary.Vouched) {
		// Metadata from a discovered sitemap can narrow, like its ACLs.
		narrower, err := p.decide(pg.URL(), e, p.fields(summary.Fields, extracted), s.Carried)
		if err != nil {
			return nil, err
		}
		e.narrowing = append(e.narrowing, narrower)
	}
	for _, a := range e.narrowing {
		result = result.And(a)
	}
	if p.DenyFirst {
		result = result.DenyFirst()
	}
	return result, nil
}

// Unlisted reports whether a page falls out of sitemaps that carry ACLs, so
// that no default applies to it.
func (p *Policy) Unlisted(pg *page.Page, c Carried) bool {
	e, err := p.sort(pg.Listings)
	return err == nil && p.unlisted(e, c)
}

func (p *Policy) unlisted(e entries, c Carried) bool {
	return !p.Explicit && (c.Configured && !e.vouched || c.Any && !e.listed)
}

func (p *Policy) fields(listed, extracted field.List) field.List {
	all := slices.Concat(listed, extracted)
	for i := range listed {
		all[i].Name = p.FieldPrefix + all[i].Name
	}
	return all
}

func (p *Policy) decide(url string, e entries, fields field.List, c Carried) (acl.ACL, error) {
	result, err := p.propose(url, e, fields, c)
	if err != nil || p.Func == nil {
		return result, err
	}
	if result, err = p.ask(url, fields, result); err == nil {
		err = result.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("the application's ACL function: %w", err)
	}
	if len(result) == 0 {
		return nil, nil
	}
	return result, nil
}

func (p *Policy) propose(url string, e entries, fields field.List, c Carried) (acl.ACL, error) {
	if len(e.deciding) > 0 {
		result := e.deciding[0]
		for _, a := range e.deciding[1:] {
			result = result.And(a)
		}
		return result, nil
	}
	list, err := p.Rules.Apply(url, func(name string) []string { return Values(fields, name, p.FieldPrefix) })
	switch {
	case err != nil:
		return nil, err
	case list != nil:
		return acl.ACL{list}, nil
	case p.unlisted(e, c):
		return nil, nil
	}
	return p.Default, nil
}

// Values returns the values of a field that is named with or without prefix.
func Values(fields field.List, name, prefix string) []string {
	values := fields.Texts(name)
	if prefix == "" {
		return values
	}
	values = append(values, fields.Texts(prefix+name)...)
	if bare, ok := strings.CutPrefix(name, prefix); ok {
		values = append(values, fields.Texts(bare)...)
	}
	return values
}

func (p *Policy) ask(url string, fields field.List, proposed acl.ACL) (result acl.ACL, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return p.Func(url, fields.Clone(), proposed.Clone())
}
