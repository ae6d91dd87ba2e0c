package office

import (
	"cmp"
	"errors"

	"github.com/spinne/spinne/extract/internal/document"
)

// readOpenXML reads a docx, xlsx or pptx file.
func readOpenXML(c *container) (*document.Builder, document.Properties) {
	relations := c.relations("")
	var properties document.Properties
	for _, name := range targetsOf(relations, "core-properties") {
		properties = readProperties(c, name)
	}
	var root node
	main := targetsOf(relations, "officeDocument")
	if len(main) > 0 {
		root = c.root(main[0])
	}
	b := new(document.Builder)
	switch root.name {
	case "document":
		readWord(c, b, main[0], root)
	case "presentation":
		readSlides(c, b, main[0], root)
	case "workbook":
		b = readWorkbook(c, main[0], root)
	default:
		c.fail(errors.New("the zip file holds no text document, spreadsheet or presentation"))
	}
	return b, properties
}

func readWord(c *container, b *document.Builder, name string, root node) {
	relations := c.relations(name)
	styles := readWordStyles(c, relations)
	(&textReader{b: b, styles: styles, targets: targetsByID(relations)}).blocks(root)
	b.EndHeadings()
	readDiagrams(c, b, relations)
	for _, kind := range []string{"footnotes", "endnotes", "header", "footer"} {
		for _, part := range targetsOf(relations, kind) {
			(&textReader{b: b, styles: styles, targets: targetsByID(c.relations(part))}).blocks(c.optional(part))
		}
	}
}

func readSlides(c *container, b *document.Builder, name string, root node) {
	slides, number := targetsByID(c.relations(name)), 0
	drawn := map[string]bool{}
	root.walk(func(n node) bool {
		if n.name != "sldId" {
			return n.name == "sldIdLst"
		}
		number++
		slide := slides[n.relationID()]
		relations := c.relations(slide)
		b.EndHeadings()
		b.Page(number, "", func() {
			(&textReader{b: b, targets: targetsByID(relations)}).blocks(c.root(slide))
			readDiagrams(c, b, relations)
			readBackground(c, b, relations, drawn)
			for _, part := range targetsOf(relations, "notesSlide") {
				readShapes(c, b, part)
			}
		})
		return false
	})
}

// readBackground writes the fixed text of a slide's layout and master, unless an
// earlier slide has drawn it.
func readBackground(c *container, b *document.Builder, relations []relation, drawn map[string]bool) {
	for _, kind := range []string{"slideLayout", "slideMaster"} {
		parts := targetsOf(relations, kind)
		if len(parts) == 0 || drawn[parts[0]] {
			return
		}
		drawn[parts[0]] = true
		relations = c.relations(parts[0])
		(&textReader{b: b, targets: targetsByID(relations), isLayout: true}).blocks(c.optional(parts[0]))
	}
}

// A textReader reads the paragraphs and tables of Word and PowerPoint, whose
// elements have the same local names.
type textReader struct {
	b       *document.Builder
	styles  wordStyles
	targets map[string]string // by relation
	inTitle bool
	// isLayout says that the placeholders hold only prompts.
	isLayout bool
}

// isNoContent names what holds text that a reader of the document does not see:
// a second copy for older programs, and tracked deletions.
func isNoContent(name string) bool { return name == "Fallback" || name == "del" || name == "moveFrom" }

func (r *textReader) blocks(parent node) {
	parent.walk(func(n node) bool {
		switch n.name {
		case "p":
			r.paragraph(n)
		case "tbl":
			r.b.Table(func() { r.blocks(n) })
		case "tr":
			r.b.Row(1, func() { r.blocks(n) })
		case "tc":
			r.cell(n)
		case "sp":
			r.shape(n)
		default:
			return !isNoContent(n.name) && !r.b.Full()
		}
		return false
	})
}

func (r *textReader) cell(n node) {
	span := 1
	r.b.Cell(1, func() {
		for child := range n.children() {
			switch child.name {
			case "tcPr":
				child.walk(func(p node) bool {
					if p.name == "gridSpan" {
						span = p.number("val")
					}
					return false
				})
			case "p":
				r.paragraph(child)
			case "tbl":
				r.b.Table(func() { r.blocks(child) })
			default:
				r.blocks(child)
			}
		}
	})
	r.b.SkipCells(span - 1)
}

func (r *textReader) shape(n node) {
	var placeholder string
	n.walk(func(child node) bool {
		switch {
		case child.name == "ph":
			placeholder = cmp.Or(child.attr("type"), "obj")
		case child.name == "txBody" && (placeholder == "sldNum" || (r.isLayout && placeholder != "")):
			return false
		case child.name == "txBody":
			r.inTitle = placeholder == "title" || placeholder == "ctrTitle"
			r.blocks(child)
			r.inTitle = false
			return false
		}
		return true
	})
}

func (r *textReader) paragraph(n node) {
	for first := range n.children() {
		if first.name == "" {
			continue
		}
		var style document.Style
		if first.name == "pPr" {
			style = r.styles.resolve(readFormat(first))
		}
		if r.inTitle {
			style = document.Style{Heading: 1}
		}
		r.b.Paragraph(style, func() {
			if first.name != "pPr" && r.inline(first) {
				first.walk(r.inline)
			}
			n.walk(r.inline)
		})
	}
}

func (r *textReader) inline(n node) bool {
	switch n.name {
	case "t":
		for text := range n.children() {
			r.b.Text(text.text)
		}
	case "tab", "ptab":
		r.b.Text("\t")
	case "noBreakHyphen":
		r.b.Text("-")
	case "br", "cr":
		r.b.Break()
	case "p", "rt": // in a text box; above a word
		r.b.Break()
		n.walk(r.inline)
		r.b.Break()
	case "hyperlink":
		r.b.Link(r.targets[n.relationID()], func() { n.walk(r.inline) })
	case "r":
		// PowerPoint puts a link among the properties of a run.
		n.walk(func(child node) bool {
			if child.name == "hlinkClick" {
				r.b.Link(r.targets[child.relationID()], func() { n.walk(r.inline) })
				return false
			}
			return r.inline(child)
		})
	default:
		return !isNoContent(n.name)
	}
	return false
}
