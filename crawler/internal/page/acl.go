package page

import (
	"errors"

	"github.com/spinne/spinne/acl"
)

func hashACL(a acl.ACL) string { return Hash([]byte(a.Key())) }

// Hidden reports whether the settings give the document to nobody.
func (d Doc) Hidden() bool { return d.ACL == hashACL(nil) }

// RecomputeACL gives a document that is not being rewritten the ACL that it
// should have now. Where that takes the page itself, it admits nobody.
func (r *Rules) RecomputeACL(p *Page) Write {
	known := p.Doc.Present && p.Doc.ACL != "" && !p.Doc.Withdrawn
	w := r.recomputeACL(p)
	if known && !w.None() {
		p.Note(r.Run, Updated)
	}
	return w
}

func (r *Rules) recomputeACL(p *Page) Write {
	if !p.Doc.Maybe() {
		return Write{}
	}
	if p.Doc.Withdrawn {
		return p.Hide()
	}
	access, err := r.ACL(p, p.Doc.Fields)
	switch {
	case errors.Is(err, ErrWait):
		return Write{}
	case err != nil:
		if p.Outcome.Reason == Indexed {
			p.Outcome = Outcome{Reason: ACLUnreadable, Detail: err.Error(), Status: p.Outcome.Status}
		}
	case r.NeedsFields && !p.Doc.FieldsKnown:
	case !p.Doc.HookACL || p.Doc.ACL == hashACL(access):
		return p.setACL(access)
	}
	return p.Hide()
}

// setACL records that the document has the given ACL, and returns the write
// that makes it so, if one is needed.
func (p *Page) setACL(access acl.ACL) Write {
	hash := hashACL(access)
	if !p.Doc.Maybe() || hash == p.Doc.ACL {
		return Write{}
	}
	if !p.Doc.Present {
		// Its first write may still be on its way, and only a delete leaves a version
		// behind that keeps it out.
		return p.Remove(0)
	}
	p.Doc.ACL = hash
	return Write{ACL: &access}
}

// Hide gives the document to nobody until the page is read again.
func (p *Page) Hide() Write {
	if p.Doc.HookACL { // it may have opened what the settings gave to nobody
		p.Doc.ACL = ""
	}
	p.Doc.HookACL, p.Doc.Withdrawn, p.Last.Epoch = false, true, 0
	return p.setACL(nil)
}

// Dirty returns the record to save before a write that is to turn p into next.
// It assumes no more than holds both before and after the write.
func (p *Page) Dirty(next *Page, w Write) Page {
	mark := *p
	mark.NewLinks = false
	mark.Listings = next.Listings
	mark.Spelling = next.Spelling
	mark.Doc.Dirty, mark.Doc.Version, mark.Doc.ACL = true, next.Doc.Version, ""
	if w.Document != nil && !p.Doc.Present && (!p.Doc.Dirty || p.Doc.ACL == next.Doc.ACL) {
		mark.Doc.ACL = next.Doc.ACL // if it is there, it has this one
	}
	mark.Doc.HookACL = p.Doc.HookACL || next.Doc.HookACL
	if w.Document != nil {
		mark.Doc.Fields, mark.Doc.FieldsKnown = nil, false
	}
	mark.Doc.Withdrawn = p.Doc.Withdrawn || next.Doc.Withdrawn
	return mark
}

// Remove records that the document is deleted.
func (p *Page) Remove(run int64) Write {
	if p.Doc.Present {
		p.Note(run, Deleted)
	}
	p.Doc, p.Held, p.Missed = Doc{Version: p.Doc.Version}, false, 0
	return Write{Delete: true}
}
