package office

import "github.com/spinne/spinne/extract/internal/document"

// readDrawings writes the text of the drawings, charts and diagrams that a part refers to.
func readDrawings(c *container, b *document.Builder, relations []relation) {
	for _, part := range targetsOf(relations, "drawing") {
		readDiagrams(c, b, readShapes(c, b, part))
	}
	readDiagrams(c, b, relations)
}

func readDiagrams(c *container, b *document.Builder, relations []relation) {
	for _, part := range targetsOf(relations, "diagramData") {
		readShapes(c, b, part)
	}
	for _, chart := range append(targetsOf(relations, "chart"), targetsOf(relations, "chartEx")...) {
		readChart(b, c.optional(chart))
		for _, part := range targetsOf(c.relations(chart), "chartUserShapes") {
			readShapes(c, b, part)
		}
	}
}

// readShapes writes the paragraphs of a part, and returns its relations.
func readShapes(c *container, b *document.Builder, part string) []relation {
	relations := c.relations(part)
	(&textReader{b: b, targets: targetsByID(relations)}).blocks(c.optional(part))
	return relations
}

// readChart writes a chart's titles, and once each the names of its series and categories.
func readChart(b *document.Builder, chart node) {
	seen := map[string]bool{}
	label := func(n node) bool {
		if n.name != "v" && n.name != "pt" {
			return true
		}
		if text := n.allText(); !seen[text] && len(seen) < maxStyles {
			seen[text] = true
			b.Plain(text)
		}
		return false
	}
	chart.walk(func(n node) bool {
		switch n.name {
		case "rich":
			(&textReader{b: b}).blocks(n)
		case "strCache", "strLit", "multiLvlStrCache", "strDim", "txData":
			n.walk(label)
		default:
			return !isNoContent(n.name)
		}
		return false
	})
}
