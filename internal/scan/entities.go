package scan

import (
	"bytes"

	"golang.org/x/net/html"
)

const (
	maxCachedEntities = 512
	maxEntityLength   = 40 // the longest name has 31 letters
)

// An Unescaper decodes character references. It remembers those it has met, so
// that they cost no allocation. The zero value is ready for use.
type Unescaper struct {
	known map[string]string
	buf   []byte
}

// Text decodes the data of a [Text] token. The result is valid until the next call.
func (u *Unescaper) Text(src []byte) []byte { return u.unescape(src, false) }

// Attr decodes the value of an attribute, where "?a=1&copy=2" holds no
// reference. The result is valid until the next call.
func (u *Unescaper) Attr(src []byte) []byte { return u.unescape(src, true) }

func (u *Unescaper) unescape(src []byte, attr bool) []byte {
	i := bytes.IndexByte(src, '&')
	if i < 0 {
		return src
	}
	out := u.buf[:0]
	for ; i >= 0; i = bytes.IndexByte(src, '&') {
		ref := reference(src[i:])
		out, src = append(out, src[:i]...), src[i+len(ref):]
		last := ref[len(ref)-1]
		named := len(ref) > 1 && ref[1] != '#'
		if len(ref) == 1 || attr && named && last != ';' && len(src) > 0 && src[0] == '=' {
			out = append(out, ref...)
			continue
		}
		text := u.decode(ref)
		// A decoded prefix, as of "&copyright", leaves the last byte in place.
		if attr && named && text[len(text)-1] == last && text != ";" {
			out = append(out, ref...)
			continue
		}
		out = append(out, text...)
	}
	u.buf = append(out, src...)
	return u.buf
}

// reference returns the longest start of src that could be one reference.
func reference(src []byte) []byte {
	n := 1
	if n < len(src) && src[n] == '#' {
		n++
	}
	for n < len(src) && (isLetter(src[n]) || src[n]-'0' < 10) {
		n++
	}
	if n < len(src) && src[n] == ';' {
		n++
	}
	return src[:n]
}

func (u *Unescaper) decode(ref []byte) string {
	if text, ok := u.known[string(ref)]; ok {
		return text
	}
	key := string(ref)
	text := html.UnescapeString(key)
	if len(key) <= maxEntityLength {
		if u.known == nil || len(u.known) == maxCachedEntities {
			u.known = map[string]string{}
		}
		u.known[key] = text
	}
	return text
}
