package markdown

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/internal/address"
	"github.com/spinne/spinne/extract/internal/dom"
)

const (
	// maxIndent is how deep lists and quotes nest. Each level copies all below it.
	maxIndent = 8
	// maxURLBytes bounds what a long base URL adds to a page of many links.
	maxURLBytes = 32 << 20
)

// A part is a stretch of a page that begins at a heading, a page or an anchor.
type part struct {
	root     *html.Node
	level    int // of the heading it begins with, or 0
	heading  string
	fragment string
	page     int // that it begins, or 0
}

// A simplifier copies a tree, with only the elements and attributes that
// Markdown has a form for, into parts. The converter then has nothing to lose,
// leak or blow up, and the place of each heading in its output is known.
type simplifier struct {
	ctx      context.Context
	baseURL  string
	urlBytes int
	parts    []part
	into     *html.Node      // where the next node goes
	text     strings.Builder // what goes there before it
	anchor   string          // the last id since the last word
	indent   int
	asides   int
	inline   bool // blocks become spaces, as in a heading or a cell
}

func simplify(ctx context.Context, tree *extract.Tree) ([]part, error) {
	s := &simplifier{ctx: ctx, baseURL: tree.BaseURL}
	s.begin(part{})
	s.node(tree.Root)
	s.flush()
	return s.parts, ctx.Err()
}

func (s *simplifier) atTop() bool { return s.indent == 0 && s.asides == 0 && !s.inline }

func (s *simplifier) begin(p part) {
	s.flush()
	p.root = dom.Element(atom.Div)
	s.parts, s.into = append(s.parts, p), p.root
}

func (s *simplifier) flush() {
	if s.text.Len() > 0 {
		s.into.AppendChild(dom.TextNode(s.text.String()))
		s.text.Reset()
	}
}

func (s *simplifier) add(tag atom.Atom, attrs ...html.Attribute) *html.Node {
	s.flush()
	n := dom.Element(tag)
	n.Attr = attrs
	s.into.AppendChild(n)
	return n
}

// within copies the children of n into the new element to.
func (s *simplifier) within(to, n *html.Node) {
	outer := s.into
	s.into = to
	s.children(n)
	s.flush()
	s.into = outer
}

func (s *simplifier) children(n *html.Node) {
	for child := n.FirstChild; child != nil && s.ctx.Err() == nil; child = child.NextSibling {
		s.node(child)
	}
}

func (s *simplifier) node(n *html.Node) {
	display := dom.DisplayOfNode(n)
	if n.Type == html.TextNode {
		if s.text.WriteString(clean(n.Data)); strings.TrimSpace(n.Data) != "" {
			s.anchor = ""
		}
		return
	}
	if display == dom.Invisible || display == dom.Reading || n.DataAtom == atom.Head {
		return
	}
	if id := idOf(n); id != "" {
		s.anchor = id
		if display != dom.Inline {
			// Only an empty anchor stands for what follows it.
			defer func() { s.anchor = "" }()
		}
	}
	if page, _ := strconv.Atoi(dom.Attr(n, dom.PageAttr)); page > 0 && s.atTop() {
		s.begin(part{page: page, fragment: idOf(n)})
	}
	switch {
	case display == dom.Preformatted:
		s.code(n)
	case display == dom.Block && !s.inline:
		s.block(n)
	case n.DataAtom == atom.Img:
		s.image(n)
	case display == dom.Inline:
		s.phrase(n)
	default:
		s.text.WriteByte(' ')
		s.children(n)
		s.text.WriteByte(' ')
	}
}

func (s *simplifier) block(n *html.Node) {
	tag := n.DataAtom
	switch {
	case dom.HeadingLevel(n) > 0:
		s.heading(n)
	case tag == atom.Br || tag == atom.Hr:
		s.add(tag)
	case tag == atom.Table && isData(n):
		s.table(n)
	case (tag == atom.Ul || tag == atom.Ol || tag == atom.Blockquote) && s.indent < maxIndent:
		var attrs []html.Attribute
		if start, err := strconv.ParseUint(dom.Attr(n, "start"), 10, 24); err == nil {
			attrs = append(attrs, html.Attribute{Key: "start", Val: strconv.FormatUint(start, 10)})
		}
		s.indent++
		s.within(s.add(tag, attrs...), n)
		s.indent--
	case tag == atom.Li && (s.into.DataAtom == atom.Ul || s.into.DataAtom == atom.Ol):
		s.within(s.add(tag), n)
	default:
		if tag == atom.Dt && idOf(n) != "" && s.atTop() && dom.Text(n) != "" {
			s.begin(part{fragment: idOf(n)})
		}
		if isAside(n) {
			s.asides++
			defer func() { s.asides-- }()
		}
		s.paragraphBreak()
		s.children(n)
		s.paragraphBreak()
	}
}

// isAside recognises a box whose heading, such as "Note", begins no section.
func isAside(n *html.Node) bool {
	return n.DataAtom == atom.Aside || dom.IsCallout(dom.Attr(n, "class"), dom.Attr(n, "role"))
}

// paragraphBreak stands for the border of a block. The copy stays flat, so a
// part can begin at any depth of the page.
func (s *simplifier) paragraphBreak() {
	if strings.TrimSpace(s.text.String()) == "" {
		s.text.Reset()
		if last := s.into.LastChild; last == nil || last.DataAtom == atom.P {
			return
		}
	}
	s.add(atom.P)
}

func (s *simplifier) heading(n *html.Node) {
	// The heading's own id, its section's, or else one within it, which is
	// often generated.
	fragment := s.anchor
	for d := range n.Descendants() {
		fragment = cmp.Or(fragment, idOf(d))
	}
	// An id is often made of the words, which may have been left out for a reason.
	if dom.Text(n) == "" {
		fragment = ""
	}
	top := s.atTop()
	if top {
		s.begin(part{level: dom.HeadingLevel(n), fragment: fragment})
	}
	h := s.add(n.DataAtom)
	s.inline = true
	s.within(h, n)
	s.inline, s.anchor = false, ""
	if top {
		s.parts[len(s.parts)-1].heading = dom.Text(h)
	}
}

// phrase copies a link or an emphasis, and only the content of other inline elements.
func (s *simplifier) phrase(n *html.Node) {
	var tag atom.Atom
	switch n.DataAtom {
	case atom.A:
		tag = atom.A
	case atom.B, atom.Strong:
		tag = atom.Strong
	case atom.I, atom.Em:
		tag = atom.Em
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		tag = atom.Code
	}
	for outer := s.into; outer != nil; outer = outer.Parent {
		if outer.DataAtom == tag || outer.DataAtom == atom.Code {
			tag = 0
		}
	}
	var attrs []html.Attribute
	if tag == atom.A {
		if isPermalink(n) {
			return
		}
		attrs = []html.Attribute{{Key: "href", Val: s.absolute(n, "href")}}
	}
	if tag == 0 || tag == atom.A && attrs[0].Val == "" || !s.inline && !fitsOnALine(n) {
		s.children(n)
		return
	}
	inline, copied := s.inline, s.add(tag, attrs...)
	s.inline = true
	s.within(copied, n)
	s.inline = inline
	if dom.Text(copied) == "" && dom.Find(copied, atom.Img) == nil {
		if copied.FirstChild != nil {
			s.text.WriteByte(' ')
		}
		s.into.RemoveChild(copied)
	}
}

// fitsOnALine reports whether an inline element is that in fact. One that was
// never closed holds the rest of the page.
func fitsOnALine(n *html.Node) bool {
	const maxNodes = 200
	count := 0
	for d := range n.Descendants() {
		structure := dom.HeadingLevel(d) > 0 || d.DataAtom == atom.Table || d.DataAtom == atom.Li || d.DataAtom == atom.Pre
		if count++; count > maxNodes || structure {
			return false
		}
	}
	return true
}

// isPermalink recognises the sign that manuals put after each heading.
func isPermalink(a *html.Node) bool {
	if text := a.FirstChild; text != nil && text == a.LastChild && strings.HasPrefix(dom.Attr(a, "href"), "#") {
		return dom.IsPermalinkSign(text.Data)
	}
	return false
}

// image keeps an image that has something to say.
func (s *simplifier) image(n *html.Node) {
	s.text.WriteByte(' ')
	if alt := strings.Join(strings.Fields(clean(dom.Attr(n, "alt"))), " "); alt != "" {
		if src := s.absolute(n, "src"); src != "" {
			s.add(atom.Img, html.Attribute{Key: "src", Val: src}, html.Attribute{Key: "alt", Val: alt})
			s.text.WriteByte(' ')
		}
	}
}

// absolute returns the URL in an attribute, or "" if it leads nowhere useful.
func (s *simplifier) absolute(n *html.Node, attr string) string {
	if !dom.HasAttr(n, attr) || s.urlBytes > maxURLBytes {
		return ""
	}
	url, err := address.Resolve(s.baseURL, dom.Attr(n, attr))
	s.urlBytes += len(url) + len(s.baseURL)
	switch scheme, _, _ := strings.Cut(url, ":"); {
	case err != nil, scheme == "javascript", scheme == "vbscript", scheme == "data":
		return ""
	}
	return url
}

func (s *simplifier) code(n *html.Node) {
	var text strings.Builder
	var collect func(*html.Node)
	collect = func(n *html.Node) {
		for child := range n.ChildNodes() {
			display := dom.DisplayOfNode(child)
			if child.Type == html.TextNode {
				text.WriteString(clean(child.Data))
			} else if display != dom.Invisible {
				collect(child)
			}
			if display == dom.Block {
				text.WriteByte('\n')
			}
		}
	}
	collect(n)
	source := strings.Trim(text.String(), "\n")
	switch {
	case strings.TrimSpace(source) == "":
		s.text.WriteByte(' ')
	case s.inline:
		s.text.WriteByte(' ')
		s.add(atom.Code).AppendChild(dom.TextNode(strings.Join(strings.Fields(source), " ")))
		s.text.WriteByte(' ')
	default:
		s.add(atom.Pre, html.Attribute{Key: "class", Val: languageClass(n)}).AppendChild(dom.TextNode(source))
	}
	s.anchor = ""
}

func languageClass(pre *html.Node) string {
	classes := dom.Attr(pre, "class")
	if code := dom.Find(pre, atom.Code); code != nil {
		classes += " " + dom.Attr(code, "class")
	}
	for class := range strings.FieldsSeq(classes) {
		if (strings.HasPrefix(class, "language-") || strings.HasPrefix(class, "lang-")) && len(class) < 30 && !strings.Contains(class, "`") {
			return class
		}
	}
	return ""
}

func idOf(n *html.Node) string {
	if id := dom.Attr(n, "id"); id != "" || n.DataAtom != atom.A {
		return id
	}
	return dom.Attr(n, "name")
}

// clean drops what the text of a page drops too, and the characters that the
// converter uses as its own marks.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u00AD' || r == '\uFEFF' || r == '\uF002':
			return -1
		case r < ' ' || r == '\u00A0':
			return ' '
		}
		return r
	}, text)
}
