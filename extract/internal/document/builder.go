// Package document writes what a PDF or Office file holds as simple HTML, so
// that text, fields, Markdown and chunks come from the code that makes them for
// pages.
package document

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"

	"github.com/spinne/spinne/extract/internal/dom"
)

const (
	maxBytes    = 50 << 20
	maxRepeats  = 200 // of a cell or row, empty or not
	maxLevel    = 9
	maxWarnings = 20
)

// A Builder collects the content of a document. An element is written only once
// it has text, so the empty rows and paragraphs of real files cost nothing.
type Builder struct {
	buf     []byte
	open    []element
	written int  // how many of the open elements are in buf
	full    bool // text was refused
	hasText bool

	warnings []string
}

type element struct {
	tag, attrs string
	start      int // in buf
	emptyCells int // that are owed before the next cell of this row
}

// A Style says what kind of paragraph to write. The zero Style is body text.
type Style struct {
	Heading int // its level, from 1
	Code    bool
	List    int // the depth of a list item, from 1
	Ordered bool
}

// Full reports whether the builder takes no more text.
func (b *Builder) Full() bool { return b.full }

// HasText reports whether any word was written.
func (b *Builder) HasText() bool { return b.hasText }

// Warn notes what was left out.
func (b *Builder) Warn(format string, args ...any) {
	if len(b.warnings) < maxWarnings {
		b.warnings = append(b.warnings, strings.ToValidUTF8(fmt.Sprintf(format, args...), ""))
	}
}

// Text adds text to the open element.
func (b *Builder) Text(text string) {
	blank := strings.TrimSpace(text) == ""
	if b.full = b.full || len(b.buf) >= maxBytes; b.full || blank && b.written < len(b.open) && b.top() != "a" {
		return
	}
	b.hasText = b.hasText || !blank
	for ; b.written < len(b.open); b.written++ {
		if b.written > 0 {
			row := &b.open[b.written-1]
			b.buf = append(b.buf, strings.Repeat("<td></td>", row.emptyCells)...)
			row.emptyCells = 0
		}
		e := &b.open[b.written]
		e.start = len(b.buf)
		b.buf = append(b.buf, "<"+e.tag+e.attrs+">"...)
	}
	b.buf = append(b.buf, html.EscapeString(text)...)
}

// Break starts a new line within a paragraph.
func (b *Builder) Break() {
	if b.written == len(b.open) && len(b.buf) < maxBytes {
		b.buf = append(b.buf, "<br>"...)
	}
}

func (b *Builder) top() string {
	if len(b.open) == 0 {
		return ""
	}
	return b.open[len(b.open)-1].tag
}

func (b *Builder) closeTo(depth int) {
	for ; b.written > depth; b.written-- {
		b.buf = append(b.buf, "</"+b.open[b.written-1].tag+">"...)
	}
	b.open = b.open[:depth]
}

// lists returns where the lists begin that items have left open.
func (b *Builder) lists() int {
	n := len(b.open)
	for n >= 2 && b.open[n-1].tag == "li" {
		n -= 2
	}
	return n
}

// element writes content within a tag, and returns where in buf it begins, or -1.
func (b *Builder) element(tag, attrs string, content func()) int {
	depth, start := len(b.open), -1
	b.open = append(b.open, element{tag: tag, attrs: attrs})
	content()
	if b.written > depth {
		start = b.open[depth].start
	}
	b.closeTo(depth)
	return start
}

func (b *Builder) block(tag, attrs string, content func()) int {
	b.closeTo(b.lists())
	return b.element(tag, attrs, content)
}

// Paragraph writes a paragraph, heading or list item.
func (b *Builder) Paragraph(style Style, content func()) {
	switch {
	case style.Heading > 0:
		b.block(fmt.Sprint("h", min(style.Heading, 6)), "", content)
	case style.Code:
		b.block("pre", "", content)
	case style.List > 0:
		b.item(min(style.List, maxLevel), style.Ordered)
		b.element("span", "", content)
	default:
		b.block("p", "", content)
	}
}

// item opens a list item, and leaves it open for the items below it.
func (b *Builder) item(level int, ordered bool) {
	tag, at := "ul", b.lists()+2*(level-1)
	if ordered {
		tag = "ol"
	}
	if at < len(b.open) && b.open[at].tag == tag {
		b.closeTo(at + 1)
	} else {
		b.closeTo(min(at, len(b.open)))
		b.open = append(b.open, element{tag: tag})
	}
	b.open = append(b.open, element{tag: "li"})
}

// Link writes a link.
func (b *Builder) Link(href string, content func()) {
	if leadsAway(href) {
		b.element("a", ` href="`+html.EscapeString(href)+`"`, content)
	} else {
		content()
	}
}

// leadsAway is true for web and mail addresses: no others lead anywhere from a server.
func leadsAway(href string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(href)), ":")
	return found && (scheme == "http" || scheme == "https" || scheme == "mailto")
}

// Page writes a page or slide. The fragment, if any, leads to it in a viewer.
func (b *Builder) Page(number int, fragment string, content func()) {
	b.block("section", fmt.Sprintf(` %s="%d" id="%s"`, dom.PageAttr, number, html.EscapeString(fragment)), content)
}

// EndHeadings takes what follows out from under the headings so far.
func (b *Builder) EndHeadings() {
	if b.closeTo(b.lists()); len(b.buf) < maxBytes {
		b.buf = append(b.buf, "<h1 "+dom.EndAttr+"=1></h1>"...)
	}
}

// Table writes a table of rows.
func (b *Builder) Table(content func()) { b.block("table", "", content) }

// Row writes a row of cells, times times.
func (b *Builder) Row(times int, content func()) { b.repeat(b.block("tr", "", content), times) }

// TextRow writes a row whose cells are plain text.
func (b *Builder) TextRow(cells []string) {
	b.Row(1, func() {
		for _, cell := range cells {
			b.Cell(1, func() { b.Text(cell) })
		}
	})
}

// Cell writes a cell, times times.
func (b *Builder) Cell(times int, content func()) {
	if start := b.block("td", "", content); start >= 0 {
		b.repeat(start, times)
	} else {
		b.SkipCells(max(times, 1))
	}
}

// SkipCells leaves n cells of the open row empty.
func (b *Builder) SkipCells(n int) {
	if b.top() == "tr" && n > 0 {
		row := &b.open[len(b.open)-1]
		row.emptyCells = min(row.emptyCells+min(n, maxRepeats), maxRepeats)
	}
}

func (b *Builder) repeat(start, times int) {
	end := len(b.buf)
	for i := 1; start >= 0 && i < min(times, maxRepeats) && len(b.buf)+end-start < maxBytes; i++ {
		b.buf = append(b.buf, b.buf[start:end]...)
	}
}

// Append adds all of another builder's content.
func (b *Builder) Append(other *Builder) {
	b.closeTo(0)
	other.closeTo(0)
	if b.full = b.full || len(b.buf)+len(other.buf) > maxBytes; !b.full {
		b.buf, b.hasText = append(b.buf, other.buf...), b.hasText || other.hasText
	}
}
