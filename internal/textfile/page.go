package textfile

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// A Syntax says where a page may declare its encoding.
type Syntax int

// The syntaxes.
const (
	Plain Syntax = iota // nowhere
	XML                 // in an XML declaration
	HTML                // in a meta element or an XML declaration
)

// DecodePage returns body as text without a byte order mark, and the name of the
// encoding it was in. The result may share memory with body.
//
// The first of these decides: a byte order mark, the label that the server
// gave, the page's own declaration, being valid UTF-8, windows-1252.
func DecodePage(body []byte, label string, syntax Syntax) (text []byte, name string) {
	name = declared(body, label, syntax)
	if name == "" || name == utf8Name {
		whole := trimCutRune(body)
		// What looks like a cut character may be the only letter of windows-1252.
		doubtful := name == "" && len(whole) < len(body) && isASCII(whole)
		if !doubtful && utf8.Valid(whole) {
			return trimMarks(whole), utf8Name
		}
	}
	name = cmp.Or(name, windowsName)
	text, _ = encodingOf(name).NewDecoder().Bytes(body) // a decoder replaces what it cannot read
	return trimMarks(text), name
}

// PageEncoding returns the encoding that an HTML page or its server declares, or UTF-8.
func PageEncoding(body []byte, label string) encoding.Encoding {
	return encodingOf(cmp.Or(declared(body, label, HTML), utf8Name))
}

func declared(body []byte, label string, syntax Syntax) string {
	name := fromBytes(body)
	if name == "" {
		name = fromLabel(strings.Trim(label, `"' `))
	}
	if name == "" && syntax == HTML {
		name = fromMeta(body)
	}
	if name == "" && syntax != Plain {
		name = fromXMLDeclaration(body)
	}
	return name
}

// trimCutRune removes the first bytes of a character that a size limit cut.
func trimCutRune(body []byte) []byte {
	for i := len(body) - 1; i >= 0 && i > len(body)-utf8.UTFMax; i-- {
		if utf8.RuneStart(body[i]) {
			if !utf8.FullRune(body[i:]) {
				return body[:i]
			}
			break
		}
	}
	return body
}

func isASCII(b []byte) bool {
	return !bytes.ContainsFunc(b, func(r rune) bool { return r >= utf8.RuneSelf })
}
