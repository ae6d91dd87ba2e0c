package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract/internal/dom"
	"github.com/spinne/spinne/internal/scan"
)

// maxNodes bounds the memory of one tree, to about 200 MB.
const maxNodes = 1_000_000

var errTooManyNodes = fmt.Errorf("it has more than %d nodes", maxNodes)

// parse builds the tree of a page.
func parse(ctx context.Context, src []byte, d dialect) (*html.Node, error) {
	src, err := rewrite(ctx, src, d)
	if err != nil {
		return nil, err
	}
	doc, err := html.ParseWithOptions(contextReader{ctx, bytes.NewReader(src)}, html.ParseOptionEnableScripting(false))
	if err != nil && ctx.Err() == nil {
		// The parser mends every fault but this one.
		err = errors.New("it is nested more than 512 elements deep")
	}
	if err != nil {
		return nil, err
	}
	if bytes.Contains(src, []byte(quietStart)) {
		markNoSnippet(doc)
	}
	if bytes.Contains(src, []byte(noframesMark)) {
		restoreNoframes(doc)
	}
	return doc, nil
}

// noframesMark is the attribute of a section that stands in for a noframes
// element, whose markup the parser would take for text.
const noframesMark = "data-spinne-noframes"

// switchesMark is the attribute that holds the googleoff switches for an element's label.
const switchesMark = "data-spinne-off"

func restoreNoframes(doc *html.Node) {
	for n := range doc.Descendants() {
		if len(n.Attr) > 0 && n.Attr[0].Key == noframesMark {
			n.DataAtom, n.Data, n.Attr = atom.Noframes, "noframes", n.Attr[1:]
		}
	}
}

// rewrite returns a source from which the parser gets what the lexer does, with
// a space between the words that it parts.
// Words that are not to be indexed are left out here, where their place is
// still certain: the parser moves text, but not comments, out of tables.
func rewrite(ctx context.Context, src []byte, d dialect) ([]byte, error) {
	out := make([]byte, 0, len(src))
	l := newLexer(src, d)
	var size treeSize
	var rawText bool
	wordEnd := 0 // in out: after the last text, and the end tags that follow it
	for kind := l.next(ctx); kind != scan.EOF; kind = l.next(ctx) {
		if size.add(&l, kind); size.nodes > maxNodes {
			return nil, errTooManyNodes
		}
		isText := kind == scan.Text || kind == scan.Literal
		if isText && l.apart {
			out = slices.Insert(out, wordEnd, ' ')
		}
		raw, isTag, start := l.Raw(), kind == scan.Start || kind == scan.End, len(out)
		switch {
		case l.implied:
		case l.off&offIndex != 0 && isText,
			l.off&offIndex != 0 && kind == scan.Start && (l.Tag == atom.Img || l.Tag == atom.Image || l.Tag == atom.Meta):
			out = append(out, ' ')
		case l.off&(offIndex|offSnippet) != 0 && kind == scan.Start && dom.HasLabel(l.Tag):
			name := len("<") + len(l.Data)
			out = fmt.Appendf(out, `%s %s="%d" %s`, raw[:name], switchesMark, l.off, raw[name:])
		case kind == scan.Literal && !rawText:
			out = append(out, html.EscapeString(string(l.Data))...)
		case isTag && (l.Tag == atom.Frameset || l.Tag == atom.Noframes && kind == scan.Start && l.closed):
		case kind == scan.Start && l.Tag == atom.Noframes:
			out = append(append(out, "<section "+noframesMark+`="" `...), raw[len("<noframes"):]...)
		case kind == scan.End && l.Tag == atom.Noframes:
			out = append(out, "</section>"...)
		case kind == scan.Start && l.closed && !dom.IsVoid(l.Tag):
			out = append(append(out, raw[:len(raw)-len("/>")]...), " ></"...)
			out = append(append(out, l.Data...), '>')
		default:
			out = append(out, raw...)
		}
		if l.off&offSnippet != 0 && isText {
			out = quieten(out, start)
		}
		if isText || kind == scan.End {
			wordEnd = len(out)
		}
		rawText = l.InRawText()
	}
	return out, l.err
}

// A treeSize estimates the number of nodes in a tree. That can be hundreds of
// times the number of tags, because the parser opens anew, in every block, each
// formatting element that was not closed, up to three of a kind.
type treeSize struct {
	nodes    int
	unclosed []formatting
}

type formatting struct {
	tag atom.Atom
	raw []byte
}

func (s *treeSize) add(l *lexer, kind scan.Kind) {
	if kind != scan.End {
		s.nodes++
	}
	if kind != scan.Start && kind != scan.End {
		return
	}
	switch l.Tag {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U:
		if kind == scan.End {
			s.close(l.Tag)
		} else if !l.closed {
			s.open(l.Tag, l.Raw())
		}
	default:
		s.nodes += len(s.unclosed)
	}
}

func (s *treeSize) open(tag atom.Atom, raw []byte) {
	same := 0
	for _, f := range s.unclosed {
		if bytes.Equal(f.raw, raw) {
			same++
		}
	}
	// More than 512 cannot be open at once.
	if same < 3 && len(s.unclosed) < 512 {
		s.unclosed = append(s.unclosed, formatting{tag, raw})
	}
}

func (s *treeSize) close(tag atom.Atom) {
	for i := len(s.unclosed) - 1; i >= 0; i-- {
		if s.unclosed[i].tag == tag {
			s.unclosed = append(s.unclosed[:i], s.unclosed[i+1:]...)
			return
		}
	}
}

// A contextReader makes a parser stop once ctx is done.
type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p[:min(len(p), 4096)])
}
