package index

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/spinne/spinne/acl"
)

// Check reports why no index should store d: it lacks a source or key, holds
// text that is not UTF-8, has a date that RFC 3339 cannot spell, or has NoSnippet
// spans that are not in order inside Text. An ACL with bad entries passes: it
// admits nobody, which is safer than keeping the document's previous one.
func (d *Document) Check() error {
	if d == nil {
		return errors.New("the document is nil")
	}
	if err := (ACLChange{d.Ref(), d.ACL}).Check(); err != nil {
		return err
	}
	if part := d.invalidText(); part != "" {
		return fmt.Errorf("%s is not valid UTF-8", part)
	}
	if _, err := d.Modified.MarshalText(); err != nil {
		return fmt.Errorf("the date %v is out of range", d.Modified)
	}
	start := 0
	for _, s := range d.NoSnippet {
		if s.Start < start || s.End < s.Start || s.End > len(d.Text) {
			return fmt.Errorf("the NoSnippet span [%d, %d) is out of order or outside the text's %d bytes", s.Start, s.End, len(d.Text))
		}
		start = s.Start
	}
	return nil
}

// invalidText names the first part of d that is not UTF-8, if there is one.
func (d *Document) invalidText() string {
	switch {
	case !valid(d.URL):
		return "the URL"
	case !valid(d.Title):
		return "the title"
	case !valid(d.Text, d.Markdown):
		return "the text"
	case !valid(d.Language, d.MediaType):
		return "the language or media type"
	}
	for _, f := range d.Fields {
		ok := valid(f.Name, string(f.Type))
		for _, v := range f.Values {
			ok = ok && valid(v.Text)
			for _, a := range v.Annotations {
				ok = ok && valid(a.Name, a.Text)
			}
		}
		if !ok {
			return fmt.Sprintf("the field %q", f.Name)
		}
	}
	for _, s := range d.Sections {
		if !valid(s.Fragment) {
			return fmt.Sprintf("the fragment %q", s.Fragment)
		}
	}
	for _, c := range d.Chunks {
		if !valid(c.ID, c.Text, c.Fragment) || !valid(c.Headings...) {
			return fmt.Sprintf("the chunk %q", c.ID)
		}
	}
	return ""
}

// Check reports a source or key that is empty or not UTF-8.
func (r Ref) Check() error {
	switch {
	case r.Source == "":
		return errors.New("the source is empty")
	case r.Key == "":
		return errors.New("the key is empty")
	case !valid(r.Source, r.Key):
		return errors.New("the source or key is not valid UTF-8")
	}
	return nil
}

// Check reports a bad [Ref], and principals that are not UTF-8.
func (c ACLChange) Check() error {
	if err := c.Ref.Check(); err != nil {
		return err
	}
	return checkEncoding(c.ACL)
}

func checkEncoding(a acl.ACL) error {
	for _, list := range a {
		for _, e := range list {
			if !valid(string(e.Action), string(e.Principal)) {
				return fmt.Errorf("the ACL entry %q is not valid UTF-8", e)
			}
		}
	}
	return nil
}

// Check reports a negative Limit or Offset, and an unknown Sort or Match.
func (q Query) Check() error {
	switch {
	case q.Limit < 0:
		return fmt.Errorf("the query's limit is %d; it cannot be negative", q.Limit)
	case q.Offset < 0:
		return fmt.Errorf("the query's offset is %d; it cannot be negative", q.Offset)
	case q.Sort < ByRelevance || q.Sort > OldestFirst:
		return fmt.Errorf("the query's sort order %d is unknown", q.Sort)
	case q.Match < MatchExact || q.Match > MatchBest:
		return fmt.Errorf("the query's way to match, %d, is unknown", q.Match)
	}
	return nil
}

func valid(texts ...string) bool {
	for _, s := range texts {
		if !utf8.ValidString(s) {
			return false
		}
	}
	return true
}
