package scan

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// rawText reads the content of an element that only its own end tag ends.
func (s *Scanner) rawText() Kind {
	tag, rest := s.raw, s.src[s.pos:]
	n := len(rest)
	switch tag {
	case atom.Plaintext:
	case atom.Script:
		n = scriptLength(rest)
	default:
		n = rawLength(rest, tag.String())
	}
	s.Data, s.pos, s.raw = rest[:n], s.pos+n, 0
	if tag == atom.Title || tag == atom.Textarea {
		return Text
	}
	return Literal
}

func rawLength(src []byte, name string) int {
	for i := 0; ; i += 2 {
		n := bytes.Index(src[i:], []byte("</"))
		if n < 0 {
			return len(src)
		}
		if i += n; isName(src[i+2:], name) {
			return i
		}
	}
}

// scriptLength follows the script data states of the HTML standard: between
// "<!--" and "-->", a "<script>" hides the next "</script>".
func scriptLength(src []byte) int {
	var escaped, hidden bool
	for i := 0; ; i++ {
		var n int
		if escaped {
			n = bytes.IndexAny(src[i:], "<>")
		} else {
			n = bytes.IndexByte(src[i:], '<')
		}
		if n < 0 {
			return len(src)
		}
		i += n
		switch rest := src[i+1:]; {
		case src[i] == '>':
			if src[i-1] == '-' && src[i-2] == '-' {
				escaped, hidden = false, false
			}
		case len(rest) > 0 && rest[0] == '/' && isName(rest[1:], "script"):
			if !hidden {
				return i
			}
			hidden = false
		case escaped:
			hidden = hidden || isName(rest, "script")
		default:
			escaped = bytes.HasPrefix(rest, []byte("!--"))
		}
	}
}

// isName reports whether src begins with the whole tag name.
func isName(src []byte, name string) bool {
	return len(src) > len(name) && hasPrefixFold(src, name) && endsName(src[len(name)])
}
