// Package scan splits HTML into tokens without copying it.
//
// It finds the tokens that golang.org/x/net/html finds, and a fuzz test holds
// it to that. That tokenizer reads a byte at a time and allocates for every tag
// and attribute, which would be most of the cost of a crawl.
package scan

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// A Kind is a kind of token.
type Kind uint8

// The kinds.
const (
	EOF     Kind = iota
	Text         // may hold character references
	Literal      // raw text or a CDATA section: holds none
	Start
	End
	Comment // also doctypes and processing instructions
)

// A Scanner reads the tokens of one document. Its slices point into that
// document, and must not be changed.
type Scanner struct {
	// CDATA makes CDATA sections text. It may change between tokens.
	CDATA bool

	// Data is the text of a token, or the name of a tag as written.
	Data []byte
	// Tag is the current tag, or zero if HTML knows none of that name.
	Tag atom.Atom
	// SelfClosing says that the current start tag ends in "/>".
	SelfClosing bool

	src        []byte
	start, pos int
	attrs      int       // where the current tag's attributes begin
	raw        atom.Atom // the element whose raw text comes next
}

// New returns a scanner for src.
func New(src []byte) Scanner { return Scanner{src: src} }

// Raw returns the source of the current token.
func (s *Scanner) Raw() []byte { return s.src[s.start:s.pos] }

// Offset returns the number of bytes read.
func (s *Scanner) Offset() int { return s.pos }

// NotRaw makes the content of the current start tag markup, whatever the tag.
func (s *Scanner) NotRaw() { s.raw = 0 }

// InRawText reports whether the next token is the raw text of the current tag.
func (s *Scanner) InRawText() bool { return s.raw != 0 }

// Next moves to the next token.
func (s *Scanner) Next() Kind {
	s.start = s.pos
	if s.raw != 0 {
		if kind := s.rawText(); len(s.Data) > 0 {
			return kind
		}
	}
	src, i := s.src, s.pos
	for i < len(src) {
		if src[i] != '<' {
			n := bytes.IndexByte(src[i:], '<')
			if n < 0 {
				break
			}
			i += n
		}
		if i+1 == len(src) {
			break
		}
		c := src[i+1]
		if !isLetter(c) && c != '!' && c != '?' && c != '/' {
			i++
			continue
		}
		if i > s.pos {
			s.Data, s.pos = src[s.pos:i], i
			return Text
		}
		return s.markup(c)
	}
	if s.pos == len(src) {
		return EOF
	}
	s.Data, s.pos = src[s.pos:], len(src)
	return Text
}

// markup reads the token that begins with "<" and c.
func (s *Scanner) markup(c byte) Kind {
	rest := s.src[s.pos+2:]
	switch {
	case isLetter(c):
		if !s.tag(s.pos + 1) {
			return EOF
		}
		switch s.Tag {
		case atom.Iframe, atom.Noembed, atom.Noframes, atom.Noscript, atom.Plaintext,
			atom.Script, atom.Style, atom.Textarea, atom.Title, atom.Xmp:
			s.raw = s.Tag
		}
		return Start
	case c == '/' && len(rest) == 0:
		s.Data, s.pos = s.src[s.pos:], len(s.src)
		return Text
	case c == '/' && isLetter(rest[0]):
		if !s.tag(s.pos + 2) {
			return EOF
		}
		return End
	case c == '!' && bytes.HasPrefix(rest, []byte("--")):
		s.comment()
		return Comment
	case c == '!' && s.CDATA && bytes.HasPrefix(rest, []byte("[CDATA[")):
		s.until(s.pos+len("<![CDATA["), "]]>")
		return Literal
	}
	s.until(s.pos+2, ">")
	return Comment
}

// until makes the token's data run from i to end, or to the end of the input.
func (s *Scanner) until(i int, end string) {
	data, rest, _ := bytes.Cut(s.src[i:], []byte(end))
	s.Data, s.pos = data, len(s.src)-len(rest)
}

func (s *Scanner) comment() {
	from := s.pos + len("<!--")
	for i := from; ; i++ {
		n := bytes.IndexByte(s.src[i:], '>')
		if n < 0 {
			s.Data, s.pos = s.src[from:], len(s.src)
			return
		}
		i += n
		// The dashes that open a comment can also close it: "<!-->".
		if s.src[i-1] == '-' && s.src[i-2] == '-' {
			s.Data, s.pos = s.src[from:max(from, i-2)], i+1
			return
		}
		if bytes.HasSuffix(s.src[from:i], []byte("--!")) {
			s.Data, s.pos = s.src[from:i-3], i+1
			return
		}
	}
}

// tag reads a tag whose name begins at i. A tag that the input ends in is none.
func (s *Scanner) tag(i int) bool {
	src, from := s.src, i
	for i < len(src) && !endsName(src[i]) {
		i++
	}
	s.Data, s.attrs = src[from:i], i
	s.Tag = lookup(s.Data)
	valueEnd := 0
	for i < len(src) {
		switch c := src[i]; {
		case c == '>':
			s.SelfClosing = src[i-1] == '/' && valueEnd != i
			s.pos = i + 1
			return true
		case c == '/' || IsSpace(c):
			i++
		default:
			_, _, i = attribute(src, i)
			valueEnd = i
		}
	}
	s.pos = len(src)
	return false
}

// attribute reads the attribute that begins at i.
func attribute(src []byte, i int) (name, value []byte, next int) {
	from := i
	if rest := src[i:]; len(rest) > 7 && string(rest[:7]) == `class="` { // most attributes
		i += len("class")
	} else {
		for i++; i < len(src) && src[i] != '=' && !endsName(src[i]); {
			i++
		}
	}
	name = src[from:i]
	if i = skipSpace(src, i); i == len(src) || src[i] != '=' {
		return name, nil, i
	}
	if i = skipSpace(src, i+1); i == len(src) {
		return name, nil, i
	}
	if quote := src[i]; quote == '"' || quote == '\'' {
		n := bytes.IndexByte(src[i+1:], quote)
		if n < 0 {
			return name, nil, len(src)
		}
		return name, src[i+1 : i+1+n], i + n + 2
	}
	for from = i; i < len(src) && src[i] != '>' && !IsSpace(src[i]); {
		i++
	}
	return name, src[from:i], i
}

// Attr returns the value, as written, of the current start tag's first
// attribute of that name, which must be in lower case.
func (s *Scanner) Attr(name string) (value []byte, ok bool) { return s.Attrs().Get(name) }

// Attrs are the source of a start tag's attributes, up to its ">".
type Attrs []byte

// Attrs returns those of the current start tag. They outlast the token.
func (s *Scanner) Attrs() Attrs { return s.src[s.attrs:s.pos] }

// Get is [Scanner.Attr] for the tag that a came from.
func (a Attrs) Get(name string) (value []byte, ok bool) {
	for i := 0; i < len(a)-1; {
		if c := a[i]; c == '/' || IsSpace(c) {
			i++
			continue
		}
		var key []byte
		key, value, i = attribute(a, i)
		if len(key) == len(name) && hasPrefixFold(key, name) {
			return value, true
		}
	}
	return nil, false
}

func lookup(name []byte) atom.Atom {
	switch string(name) { // most tags, without a hash
	case "a":
		return atom.A
	case "p":
		return atom.P
	case "li":
		return atom.Li
	case "td":
		return atom.Td
	case "div":
		return atom.Div
	case "span":
		return atom.Span
	case "code":
		return atom.Code
	}
	var lower [16]byte
	if len(name) > len(lower) {
		return 0
	}
	for i, c := range name {
		lower[i] = toLower(c)
	}
	return atom.Lookup(lower[:len(name)])
}

// IsSpace reports whether c is white space to HTML.
func IsSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func endsName(c byte) bool { return c <= '>' && (c == '>' || c == '/' || IsSpace(c)) }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func toLower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

func skipSpace(src []byte, i int) int {
	for i < len(src) && IsSpace(src[i]) {
		i++
	}
	return i
}

func hasPrefixFold(b []byte, lower string) bool {
	if len(b) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if toLower(b[i]) != lower[i] {
			return false
		}
	}
	return true
}

// HasToken reports whether a value such as that of rel or class has a word, in any case.
func HasToken(list []byte, token string) bool {
	for word := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r <= ' ' || r == ',' }) {
		if bytes.EqualFold(word, []byte(token)) {
			return true
		}
	}
	return false
}
