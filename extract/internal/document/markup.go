package document

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract/internal/dom"
	"github.com/spinne/spinne/internal/scan"
)

// HTML adds markup that is the file's own, with its anchors and relative links.
func (b *Builder) HTML(src []byte) {
	b.closeTo(0)
	if room := max(maxBytes-len(b.buf), 0); len(src) > room {
		src, b.full = src[:room], true
	}
	b.buf = append(b.buf, src...)
}

// Part adds what a page within the file shows, such as a chapter of a book.
// Nothing outside the file can lead to its anchors or follow its relative links,
// so they are left out.
func (b *Builder) Part(src []byte) {
	out := []byte("<div>")
	s := scan.New(src)
	s.CDATA = true
	var hiddenBy atom.Atom // the open element whose raw text is not shown
	for kind := s.Next(); kind != scan.EOF; kind = s.Next() {
		switch {
		case kind == scan.Start && (s.SelfClosing || s.Tag == atom.Noscript):
			s.NotRaw()
		case kind == scan.Start && s.InRawText() && dom.DisplayOf(s.Tag) == dom.Invisible:
			hiddenBy = s.Tag
		}
		switch {
		case hiddenBy != 0:
			if kind == scan.End {
				hiddenBy = 0
			}
		case kind == scan.Text:
			out = append(out, s.Data...)
		case kind == scan.Literal:
			out = append(out, html.EscapeString(string(s.Data))...)
		case kind == scan.Comment || !isContent(s.Tag):
		case kind == scan.Start:
			out = appendStartTag(out, &s)
		default:
			out = append(out, "</"+s.Tag.String()+">"...)
		}
	}
	b.HTML(append(out, "</div>"...))
}

// isContent is false for tags that speak of the whole page, or could hide the parts after it.
func isContent(tag atom.Atom) bool {
	switch tag {
	case 0, atom.Html, atom.Head, atom.Body, atom.Meta, atom.Link, atom.Base, atom.Main, atom.Frameset, atom.Plaintext, atom.Textarea, atom.Xmp:
		return false
	}
	return dom.DisplayOf(tag) != dom.Invisible
}

func appendStartTag(out []byte, s *scan.Scanner) []byte {
	out = append(out, "<"+s.Tag.String()...)
	for _, name := range []string{"href", "alt", "class", "style", "colspan", "rowspan", "start"} {
		if value, ok := s.Attr(name); ok && (name != "href" || leadsAway(string(value))) {
			out = append(out, " "+name+`="`...)
			out = append(out, bytes.ReplaceAll(value, []byte(`"`), []byte("&quot;"))...)
			out = append(out, '"')
		}
	}
	out = append(out, '>')
	if s.SelfClosing && s.Tag != atom.Br {
		out = append(out, "</"+s.Tag.String()+">"...)
	}
	return out
}

var blankLine = regexp.MustCompile(`\n\s*\n`)

// Plain adds a text whose paragraphs are parted by blank lines.
func (b *Builder) Plain(text string) {
	for _, paragraph := range blankLine.Split(text, -1) {
		b.Paragraph(Style{}, func() {
			for line := range strings.Lines(strings.TrimSpace(paragraph)) {
				b.Text(line)
				if strings.HasSuffix(line, "\n") {
					b.Break()
				}
			}
		})
	}
}
