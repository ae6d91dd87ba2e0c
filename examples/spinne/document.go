package main

import (
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// A documentLine is a document in JSON.
type documentLine struct {
	ID        string `json:"id"`
	Source    string `json:"source"`
	URL       string `json:"url"`
	Title     string `json:"title"`
	Text      string `json:"text"`
	Language  string `json:"language"`
	MediaType string `json:"media_type"`
	Modified  string `json:"modified"`
	Truncated bool   `json:"truncated"`
	metadata
	ACL      []aclEntry      `json:"acl"`
	Template []index.Span    `json:"template,omitempty"`
	Listing  bool            `json:"listing,omitempty"`
	Sections []sectionObject `json:"sections,omitempty"`
	Markdown string          `json:"markdown,omitempty"`
	Chunks   []chunkObject   `json:"chunks,omitempty"`
}

type sectionObject struct {
	Start    int    `json:"start"`
	Heading  string `json:"heading"`
	Level    int    `json:"level"`
	Fragment string `json:"fragment"`
	Page     int    `json:"page"`
}

type chunkObject struct {
	ID       string   `json:"id"`
	Text     string   `json:"text"`
	Headings []string `json:"headings"`
	Fragment string   `json:"fragment"`
	Page     int      `json:"page"`
}

func documentLineOf(d *index.Document) documentLine {
	line := documentLine{
		ID: d.Key, Source: d.Source, URL: d.URL, Title: d.Title, Text: d.Text, Language: d.Language,
		MediaType: d.MediaType, Modified: timestamp(d.Modified), Truncated: d.Truncated,
		metadata: metadataOf(d.Fields), ACL: entriesOf(d.ACL), Markdown: d.Markdown, Template: d.Template, Listing: d.Listing,
	}
	for _, s := range d.Sections {
		if 0 <= s.Start && s.Start <= s.HeadingEnd && s.HeadingEnd <= len(d.Text) { // an application may have cut the text
			line.Sections = append(line.Sections, sectionObject{s.Start, d.Text[s.Start:s.HeadingEnd], s.Level, s.Fragment, s.Page})
		}
	}
	for _, chunk := range d.Chunks {
		chunk.Headings = orEmpty(chunk.Headings)
		line.Chunks = append(line.Chunks, chunkObject(chunk))
	}
	return line
}

// timestamp is empty for an unknown time.
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

type metadata struct {
	Fields      map[string][]string `json:"fields"`
	Annotations []annotation        `json:"annotations,omitempty"`
}

// An annotation names the value that it belongs to.
type annotation struct {
	Field string `json:"field"`
	Value string `json:"value"`
	field.Annotation
}

func metadataOf(fields field.List) metadata {
	m := metadata{Fields: map[string][]string{}}
	for _, f := range fields {
		for _, v := range f.Values {
			m.Fields[f.Name] = append(m.Fields[f.Name], v.Text)
			for _, a := range v.Annotations {
				m.Annotations = append(m.Annotations, annotation{f.Name, v.Text, a})
			}
		}
	}
	return m
}

type aclEntry struct {
	// List counts from 1.
	List int `json:"list"`
	acl.Entry
}

var denyEveryone = acl.List{{Action: acl.Deny, Principal: acl.Everyone}}

func entriesOf(lists acl.ACL) []aclEntry {
	entries := []aclEntry{}
	for i, list := range lists {
		if len(list) == 0 { // it admits nobody, and so must not vanish
			list = denyEveryone
		}
		for _, entry := range list {
			entries = append(entries, aclEntry{i + 1, entry})
		}
	}
	return entries
}
