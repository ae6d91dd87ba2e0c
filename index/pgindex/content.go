package pgindex

import (
	"encoding/json"
	"fmt"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/internal/backend"
)

// aclColumns are the values of acl, readers and rules.
type aclColumns struct {
	written []byte
	readers []string
	rules   *string // nil if there are none
}

func encodeACL(a acl.ACL) (c aclColumns, err error) {
	access, err := backend.AccessOf(a)
	if err != nil {
		return c, err
	}
	if c.readers = access.Readers; len(access.Rules) > 0 {
		rules, err := json.Marshal(access.Rules)
		if err != nil {
			return c, err
		}
		c.rules = new(string(rules))
	}
	c.written, err = json.Marshal(a)
	return c, err
}

// A content is a document ready for its rows.
type content struct {
	*index.Document
	acl                    aclColumns
	hitFields, extraFields []byte
}

func encode(d *index.Document) (c content, err error) {
	c.Document = d
	if c.acl, err = encodeACL(d.ACL); err != nil {
		return c, err
	}
	c.hitFields, c.extraFields, err = backend.EncodeContent(d)
	return c, err
}

// A row is a document as it is read. A hit needs no acl or extraFields.
type row struct {
	source, key, acl, hitFields, text, extraFields, sections []byte
	version                                                  int64
}

func (r *row) decode() (*index.Document, error) {
	d := &index.Document{Source: string(r.source), Key: string(r.key), Version: r.version, Text: string(r.text)}
	err := backend.DecodeHitFields(r.hitFields, d)
	if err == nil {
		d.Sections, err = backend.DecodeSections(r.sections)
	}
	if err == nil && r.extraFields != nil {
		err = backend.DecodeExtraFields(r.extraFields, d)
	}
	if err == nil && r.acl != nil {
		err = json.Unmarshal(r.acl, &d.ACL)
	}
	if err != nil {
		return nil, fmt.Errorf("the row of %q is damaged: %w", r.key, err)
	}
	return d, nil
}

// nameOf returns the digest of a source's or field's name.
func nameOf(name string) []byte { return backend.Digest(name, "") }
