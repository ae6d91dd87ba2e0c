// Package dom reads and edits HTML trees.
package dom

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// PageAttr marks the element that holds a page or slide. Its value is the number.
const PageAttr = "data-spinne-page"

// EndAttr marks an empty heading that only ends the sections before it.
const EndAttr = "data-spinne-end"

// Attr returns the value of an attribute, or "".
func Attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// HasAttr reports whether n has an attribute.
func HasAttr(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// Element returns a new element with the given children.
func Element(tag atom.Atom, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	for _, child := range children {
		n.AppendChild(child)
	}
	return n
}

// TextNode returns a new text node.
func TextNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// Find returns the first element below n with the given tag, or nil.
func Find(n *html.Node, tag atom.Atom) *html.Node {
	for d := range n.Descendants() {
		if d.DataAtom == tag {
			return d
		}
	}
	return nil
}

// HeadingLevel returns 1 to 6 for h1 to h6, and 0 for any other node.
func HeadingLevel(n *html.Node) int { return LevelOf(n.DataAtom) }

// Remove takes n out of its tree. A space keeps the words on both sides apart.
func Remove(n *html.Node) {
	if n.Parent == nil {
		for n.FirstChild != nil {
			n.RemoveChild(n.FirstChild)
		}
		return
	}
	n.Parent.InsertBefore(TextNode(" "), n)
	n.Parent.RemoveChild(n)
}

// Keep removes from the body of doc all that is neither in one of nodes nor
// above one.
func Keep(doc *html.Node, nodes []*html.Node) {
	whole, above := map[*html.Node]bool{}, map[*html.Node]bool{}
	for _, n := range nodes {
		whole[n] = true
		for p := n.Parent; p != nil && !above[p]; p = p.Parent {
			above[p] = true
		}
	}
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		for _, child := range slices.Collect(n.ChildNodes()) {
			switch {
			case child.DataAtom == atom.Head:
			case whole[child]:
				n.InsertBefore(TextNode(" "), child)
			case above[child]:
				walk(child)
			default:
				Remove(child)
			}
		}
	}
	if !whole[doc] {
		walk(doc)
	}
}
