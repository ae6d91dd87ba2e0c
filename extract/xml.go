package extract

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract/internal/flow"
	"github.com/spinne/spinne/internal/scan"
)

const maxXMLDepth = 512

// isXHTML reports whether the root of an XML document is html.
func isXHTML(src []byte) bool {
	s := scan.New(src)
	for kind := s.Next(); kind != scan.EOF; kind = s.Next() {
		if kind == scan.Start {
			return s.Tag == atom.Html
		}
	}
	return false
}

// readXML puts the text of each element on a line of its own: without a schema,
// nothing says which elements are inline.
func (p *plan) readXML(ctx context.Context, in *Input, src []byte) (*Result, error) {
	// The declaration has been obeyed, and would now be wrong.
	if rest, ok := bytes.CutPrefix(bytes.TrimSpace(src), []byte("<?xml")); ok && len(rest) > 0 && scan.IsSpace(rest[0]) {
		_, src, _ = bytes.Cut(rest, []byte("?>"))
	}
	res := new(Result)
	w := xmlWalker{layout: layout{nfkd: p.NFKD}, googleOff: !p.IgnoreGoogleOff}
	if err := w.stream(ctx, src); err != nil {
		var syntax *xml.SyntaxError
		if !in.Truncated || w.nodes == 0 || !errors.As(err, &syntax) {
			return nil, fmt.Errorf("reading XML: %w", err)
		}
		src = w.mend(src)
	}
	w.layout.fill(res)
	w.meta.fill(res)
	res.Title = tidyValue(string(w.title))

	if p.needsTree(in.URL) || p.Title != "" {
		if w.nodes > maxNodes {
			return nil, fmt.Errorf("cannot apply XPaths to the XML document: %w", errTooManyNodes)
		}
		if err := p.refineXML(ctx, in.URL, src, res); err != nil {
			return nil, err
		}
	}
	return res, p.renderText(ctx, res.Text, "\n", res)
}

// An xmlWalker reads an XML document in one pass.
type xmlWalker struct {
	googleOff bool
	off       switches
	layout    layout
	meta      metadata
	title     []byte
	titles    int      // how many children of the root are named title
	open      []string // the names of the open elements
	nodes     int
	sound     int64 // the length of the part without faults
}

func (w *xmlWalker) stream(ctx context.Context, src []byte) error {
	d := xml.NewDecoder(contextReader{ctx, bytes.NewReader(src)})
	d.Strict, d.Entity = false, xml.HTMLEntity
	fault := func(format string, args ...any) error {
		line, _ := d.InputPos()
		return &xml.SyntaxError{Msg: fmt.Sprintf(format, args...), Line: line}
	}
	for hasRoot := false; ; w.sound = d.InputOffset() {
		token, err := d.RawToken()
		switch {
		case errors.Is(err, io.EOF) && len(w.open) > 0:
			return fault("the document ends within <%.80s>", w.open[len(w.open)-1])
		case errors.Is(err, io.EOF) && !hasRoot:
			return errors.New("there is no element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if len(w.open) == maxXMLDepth {
				return fmt.Errorf("it is nested more than %d elements deep", maxXMLDepth)
			}
			hasRoot = true
			w.start(t)
		case xml.EndElement:
			if name := qualified(t.Name); len(w.open) == 0 || w.open[len(w.open)-1] != name {
				return fault("</%.80s> does not close the open element", name)
			}
			w.open = w.open[:len(w.open)-1]
			w.layout.text.Break()
			continue
		case xml.CharData:
			w.layout.write(t, w.off)
			if w.titles == 1 && len(w.open) > 1 && w.open[1] == "title" && w.off&offIndex == 0 {
				w.title = append(w.title, t...)
			}
		case xml.Comment:
			if w.googleOff {
				w.off = w.off.after(t)
			}
		}
		w.nodes++
	}
}

func (w *xmlWalker) start(t xml.StartElement) {
	w.open = append(w.open, qualified(t.Name))
	w.layout.text.Break()
	if len(w.open) == 2 && w.open[1] == "title" {
		w.titles++
	}
	for _, a := range t.Attr {
		if len(w.open) == 1 && a.Name.Local == "lang" {
			w.meta.addLanguage(a.Value, fromRoot)
		}
	}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// mend returns a document that was cut off, with its open elements closed.
func (w *xmlWalker) mend(src []byte) []byte {
	src = slices.Clone(src[:w.sound])
	for _, name := range slices.Backward(w.open) {
		src = append(src, "</"+name+">"...)
	}
	return src
}

func (p *plan) refineXML(ctx context.Context, url string, src []byte, res *Result) error {
	doc, err := xmlquery.ParseWithOptions(contextReader{ctx, bytes.NewReader(src)},
		xmlquery.ParserOptions{Decoder: &xmlquery.DecoderOptions{Entity: xml.HTMLEntity}})
	if err != nil {
		return fmt.Errorf("reading XML: %w", err)
	}
	t := xmlTree{
		layout: layout{nfkd: p.NFKD}, googleOff: !p.IgnoreGoogleOff,
		noSnippet: map[*xmlquery.Node]bool{}, wanted: map[*xmlquery.Node]bool{},
	}
	t.prepare(doc)
	page := selection[*xmlquery.Node]{
		root: xmlquery.CreateXPathNavigator(doc),
		node: func(n xpath.NodeNavigator) *xmlquery.Node { return n.(*xmlquery.NodeNavigator).Current() },
		text: func(n *xmlquery.Node) string {
			var part xmlTree
			part.write(n, true)
			return flow.Line(part.layout.text.String())
		},
	}
	drop, content, err := page.apply(ctx, p, url, url, res)
	if err != nil {
		return err
	}
	for _, n := range content {
		t.wanted[n] = true
	}
	for _, n := range drop {
		t.wanted[n] = false
	}
	t.write(doc, len(content) == 0)
	t.layout.fill(res)
	return nil
}

// An xmlTree makes text of the wanted parts of a parsed document.
type xmlTree struct {
	layout    layout
	googleOff bool
	off       switches
	noSnippet map[*xmlquery.Node]bool
	wanted    map[*xmlquery.Node]bool // true for content, false for what is dropped
}

// prepare obeys googleoff comments, and makes CDATA sections the text nodes
// that they are to XPath.
func (t *xmlTree) prepare(n *xmlquery.Node) {
	switch {
	case n.Type == xmlquery.CommentNode && t.googleOff:
		t.off = t.off.after([]byte(n.Data))
	case n.Type == xmlquery.TextNode || n.Type == xmlquery.CharDataNode:
		n.Type = xmlquery.TextNode
		if t.off&offIndex != 0 {
			n.Data = " "
		} else if t.off&offSnippet != 0 {
			t.noSnippet[n] = true
		}
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		t.prepare(child)
	}
}

func (t *xmlTree) write(n *xmlquery.Node, inContent bool) {
	if n.Type == xmlquery.ElementNode {
		t.layout.text.Break()
		defer t.layout.text.Break()
	}
	wanted, selected := t.wanted[n]
	if selected && !wanted {
		return
	}
	inContent = inContent || wanted
	if n.Type == xmlquery.TextNode && inContent {
		var off switches
		if t.noSnippet[n] {
			off = offSnippet
		}
		t.layout.write([]byte(n.Data), off)
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		t.write(child, inContent)
	}
}
