package extract

import (
	"context"

	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/internal/scan"
)

// checkEvery is the number of tokens or nodes between two looks at the context.
const checkEvery = 1024

// A dialect says how to read a page.
type dialect struct {
	xhtml     bool
	cdata     bool
	googleOff bool
	nfkd      bool
	software  *Software // or nil
}

// A lexer adds to a scanner the little that tokens need to know of their
// surroundings. It reads a page as a browser without scripts and frames does.
type lexer struct {
	scan.Scanner
	dialect
	off     switches
	foreign int  // how many svg and math elements are open
	closed  bool // the current start tag is its own end tag
	count   int
	err     error
}

func newLexer(src []byte, d dialect) lexer {
	return lexer{Scanner: scan.New(src), dialect: d}
}

// next returns the next token, or EOF with l.err set once ctx is done.
func (l *lexer) next(ctx context.Context) scan.Kind {
	if l.count%checkEvery == 0 {
		if l.err = ctx.Err(); l.err != nil {
			return scan.EOF
		}
	}
	l.count++
	l.CDATA = l.cdata || l.xhtml || l.foreign > 0
	kind := l.Next()
	switch kind {
	case scan.Start:
		isForeign := l.Tag == atom.Svg || l.Tag == atom.Math
		l.closed = l.SelfClosing && (l.xhtml || l.foreign > 0 || isForeign)
		if l.closed || l.Tag == atom.Noscript || l.Tag == atom.Noframes {
			l.NotRaw()
		}
		if isForeign && !l.closed {
			l.foreign++
		}
	case scan.End:
		if l.foreign > 0 && (l.Tag == atom.Svg || l.Tag == atom.Math) {
			l.foreign--
		}
	case scan.Comment:
		if l.googleOff {
			l.off = l.off.after(l.Data)
		}
	}
	return kind
}

// isShadowRoot reports whether the current start tag opens a template that
// browsers show.
func (l *lexer) isShadowRoot() bool {
	if l.Tag != atom.Template {
		return false
	}
	_, ok := l.Attr("shadowrootmode")
	return ok
}
