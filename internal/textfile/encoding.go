package textfile

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/spinne/spinne/internal/scan"
)

// Encodings go by their WHATWG names, and "" is none. WHATWG has no UTF-32.
const (
	utf8Name    = "utf-8"
	utf32Name   = "utf-32"
	windowsName = "windows-1252"
	// noDecoder is what WHATWG calls the encodings that must not be decoded.
	noDecoder = "replacement"
)

// headSize is how far the HTML standard, and so the library, looks for an encoding.
const headSize = 1024

func encodingOf(name string) encoding.Encoding {
	if name == utf32Name {
		return utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)
	}
	enc, _ := charset.Lookup(name)
	return enc
}

// fromBytes names the encoding that a byte order mark shows, or the zero bytes
// of UTF-16 without one.
func fromBytes(data []byte) string {
	head := data[:min(len(data), headSize)]
	if bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")) {
		return utf32Name
	}
	if len(head) > 0 && head[0] >= 0xEF {
		if _, name, marked := charset.DetermineEncoding(head, ""); marked {
			return name
		}
	}
	if bytes.IndexByte(head, 0) < 0 {
		return ""
	}
	// Each Latin letter has a zero byte, always on the same side. It takes the
	// first four characters, or a quarter of all.
	var even, odd int
	for i := 0; i+1 < len(head); i += 2 {
		switch {
		case head[i] == 0 && head[i+1] != 0:
			even++
		case head[i] != 0 && head[i+1] == 0:
			odd++
		}
		if i == 6 && max(even, odd) == 4 {
			head = head[:8]
		}
	}
	switch enough := len(head) / 8; {
	case odd > enough && odd > 4*even:
		return "utf-16le"
	case even > enough && even > 4*odd:
		return "utf-16be"
	}
	return ""
}

// IsLabel reports whether label names an encoding that can be read.
func IsLabel(label string) bool { return fromLabel(label) != "" }

func fromLabel(label string) string {
	if _, name := charset.Lookup(label); name != noDecoder {
		return name
	}
	return ""
}

// fromOwnLabel is fromLabel for a label that was just read as ASCII, and so
// cannot be right about UTF-16 (HTML, "changing the encoding while parsing").
func fromOwnLabel(label string) string {
	switch name := fromLabel(label); name {
	case "utf-16le", "utf-16be":
		return utf8Name
	case "x-user-defined":
		return windowsName
	default:
		return name
	}
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*?encoding\s*=\s*["']?\s*([\w.:-]+)`)

func fromXMLDeclaration(data []byte) string {
	m := xmlDeclaration.FindSubmatch(data[:min(len(data), headSize)])
	if m == nil {
		return ""
	}
	return fromOwnLabel(string(m[1]))
}

// fromMeta looks as a browser does: near the start even within scripts, and
// further on in markup only. The library stops at headSize, so it is given
// one meta element at a time.
func fromMeta(body []byte) string {
	s := scan.New(body)
	inBody := false
	for kind := s.Next(); kind != scan.EOF; kind = s.Next() {
		if kind != scan.Start {
			continue
		}
		if s.Offset() < headSize || s.Tag == atom.Noscript {
			s.NotRaw()
		}
		switch s.Tag {
		case atom.Meta:
			if name := fromMetaElement(&s); name != "" {
				return name
			}
		case atom.Body:
			// Spare most pages a second pass over their body.
			rest := body[s.Offset():]
			if !inBody && !bytes.Contains(rest, []byte("meta")) && !bytes.Contains(rest, []byte("META")) {
				return ""
			}
			inBody = true
		}
	}
	return ""
}

func fromMetaElement(s *scan.Scanner) string {
	if label, ok := s.Attr("charset"); ok {
		return fromOwnLabel(string(label))
	}
	// The library does not tell a declaration from its default. A second element does.
	const undeclared = "<meta charset=" + noDecoder + ">"
	equiv, _ := s.Attr("http-equiv")
	if !bytes.EqualFold(equiv, []byte("content-type")) || len(s.Raw())+len(undeclared) > headSize {
		return ""
	}
	_, name, _ := charset.DetermineEncoding([]byte(string(s.Raw())+undeclared), "")
	return fromOwnLabel(name)
}
