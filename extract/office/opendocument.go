package office

import (
	"cmp"
	"path"
	"strings"

	"github.com/spinne/spinne/extract/internal/document"
)

// An odfReader reads an odt, ods or odp file.
type odfReader struct {
	c        *container
	b, notes *document.Builder
	numbered map[listLevel]bool
	kind     string // of the body: text, spreadsheet or presentation
	slides   int
}

// A place is what the elements around a paragraph make of it.
type place struct {
	style document.Style
	list  string // the name of the list's style
}

func readOpenDocument(c *container) *document.Builder {
	body, margins, notes := new(document.Builder), new(document.Builder), new(document.Builder)
	r := &odfReader{c: c, b: margins, notes: notes, numbered: map[listLevel]bool{}}
	c.optional("styles.xml").walk(func(n node) bool {
		if strings.HasPrefix(n.name, "header") || strings.HasPrefix(n.name, "footer") {
			r.blocks(n, place{})
			return false
		}
		if n.name == "frame" || n.name == "custom-shape" { // on a master slide
			if n.attr("class") == "" { // the others hold prompts
				r.blocks(n, place{})
			}
			return false
		}
		return !r.listStyle(n)
	})
	r.b = body
	c.root("content.xml").walk(func(n node) bool {
		if n.name != "body" {
			return !r.listStyle(n)
		}
		for content := range n.children() {
			r.kind = cmp.Or(content.name, r.kind)
			r.blocks(content, place{})
		}
		return false
	})
	body.EndHeadings()
	body.Append(notes)
	// Every spreadsheet has headers for printing, with a dummy sheet name and page number.
	if r.kind != "spreadsheet" {
		body.Append(margins)
	}
	return body
}

// listStyle reads n if it is a list style.
func (r *odfReader) listStyle(n node) bool {
	if n.name != "list-style" {
		return false
	}
	for level := range n.children() {
		if level.name != "" && len(r.numbered) < maxStyles {
			r.numbered[listLevel{n.attr("name"), level.number("level")}] = level.name == "list-level-style-number"
		}
	}
	return true
}

// isAside names what holds text that is not part of the document as it is read.
func isAside(n node) bool {
	switch n.name {
	case "tracked-changes", "annotation", "note-citation", "binary-data", "forms", "script", "page-number", "page-count":
		return true
	}
	return n.name == "frame" && n.attr("class") == "page-number"
}

func (r *odfReader) blocks(parent node, at place) {
	parent.walk(func(n node) bool {
		switch inner := at; {
		case isAside(n) || r.b.Full():
		case n.name == "h":
			r.paragraph(n, document.Style{Heading: max(n.number("outline-level"), 1)})
		case n.name == "p":
			inner.style.Code = n.attr("style-name") == "Preformatted_20_Text"
			if n.attr("style-name") == "Title" {
				inner.style.Heading = 1
			}
			r.paragraph(n, inner.style)
		case n.name == "list":
			inner.list = cmp.Or(n.attr("style-name"), at.list)
			inner.style.List++
			var defined bool
			// Pandoc gives a nested list a style of its own, with one level.
			if inner.style.Ordered, defined = r.numbered[listLevel{inner.list, inner.style.List}]; !defined {
				inner.style.Ordered = r.numbered[listLevel{inner.list, 1}]
			}
			r.blocks(n, inner)
		case n.name == "table":
			if r.kind == "spreadsheet" {
				r.b.Paragraph(document.Style{Heading: 1}, func() { r.b.Text(n.attr("name")) })
			}
			r.b.Table(func() { r.blocks(n, place{}) })
		case n.name == "table-row":
			r.b.Row(n.number("number-rows-repeated"), func() { r.blocks(n, at) })
		case n.name == "table-cell" || n.name == "covered-table-cell":
			r.b.Cell(n.number("number-columns-repeated"), func() { r.blocks(n, at) })
		case n.name == "page":
			r.slides++
			r.b.EndHeadings()
			r.b.Page(r.slides, "", func() { r.blocks(n, at) })
		case n.name == "object":
			r.chart(n)
			return true
		case n.name == "frame" && n.attr("class") == "title":
			r.blocks(n, place{style: document.Style{Heading: 1}})
		default:
			return true
		}
		return false
	})
}

// chart writes the titles and labels of an embedded object, and none of its numbers.
func (r *odfReader) chart(object node) {
	if object.attr("href") == "" {
		return
	}
	r.c.optional(path.Join(object.attr("href"), "content.xml")).walk(func(n node) bool {
		if n.name == "p" {
			r.b.Plain(n.allText())
		}
		return n.name != "p" && n.attr("value-type") != "float"
	})
}

func (r *odfReader) paragraph(n node, style document.Style) {
	r.b.Paragraph(style, func() { n.walk(r.inline) })
}

func (r *odfReader) inline(n node) bool {
	switch n.name {
	case "":
		r.b.Text(n.text)
	case "s":
		r.b.Text(strings.Repeat(" ", min(max(n.number("c"), 1), 80)))
	case "tab":
		r.b.Text("\t")
	case "line-break":
		r.b.Break()
	case "p", "h", "title", "desc", "ruby-text": // in a frame; above a word
		r.b.Break()
		n.walk(r.inline)
		r.b.Break()
	case "object":
		r.chart(n)
		return true
	case "a":
		r.b.Link(n.attr("href"), func() { n.walk(r.inline) })
	case "note-body":
		if r.b == r.notes {
			return true
		}
		body := r.b
		r.b = r.notes
		r.blocks(n, place{})
		r.b = body
	default:
		return !isAside(n)
	}
	return false
}
