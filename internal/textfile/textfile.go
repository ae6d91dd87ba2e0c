// Package textfile turns bytes into text: the files that people's editors save,
// and the pages that servers send. The text is always valid UTF-8, with its line
// ends as they were. Labels, byte order marks, meta elements and the decoders are
// those of golang.org/x/net/html/charset and golang.org/x/text.
package textfile

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// Decode returns a whole file as text without a byte order mark, in new memory.
// A file that is neither UTF-16 nor UTF-32 is UTF-8, in which bytes that are not
// valid are read as windows-1252.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(fileDecoder(fromBytes(data)), data) // a decoder replaces what it cannot read
	return trimMarks(text)
}

// DecodeLines is [Decode] for a file that a server may have given a label. Every
// line end becomes "\n".
func DecodeLines(data []byte, label string) []byte {
	text, _, _ := transform.Bytes(fileDecoder(declared(data, label, Plain)), data) // as in Decode
	text = bytes.ReplaceAll(trimMarks(text), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// NewXMLReader reads r as [Decode] would, unless its XML declaration names an
// encoding that the bytes do not belie. A byte order mark is read as U+FEFF. An
// error of r is passed on, after the text that came before it.
func NewXMLReader(r io.Reader) io.Reader {
	head, r := Peek(r, headSize)
	name := fromBytes(head)
	// Files are often saved anew, or joined from parts, while their declaration stays.
	tags := head[:bytes.LastIndexByte(head, '>')+1]
	provesUTF8 := utf8.Valid(tags) && !isASCII(tags)
	if name == "" && !provesUTF8 {
		name = fromXMLDeclaration(head)
	}
	return transform.NewReader(r, fileDecoder(name))
}

func fileDecoder(name string) transform.Transformer {
	if name == "" || name == utf8Name || name == windowsName {
		return new(mixedDecoder)
	}
	return encodingOf(name).NewDecoder()
}

// IsWide reports whether a file that starts with head is in UTF-16 or UTF-32.
func IsWide(head []byte) bool {
	name := fromBytes(head)
	return name != "" && name != utf8Name
}

// trimMarks removes byte order marks. Tools that add one without looking leave several.
func trimMarks(text []byte) []byte { return bytes.TrimLeft(text, "\ufeff") }

// Peek returns the first n bytes of r, or all that it has, and a reader that
// gives everything r would have given, its error included.
func Peek(r io.Reader, n int) (head []byte, whole io.Reader) {
	head, err := io.ReadAll(io.LimitReader(r, int64(n)))
	switch {
	case err != nil:
		return head, io.MultiReader(bytes.NewReader(head), failedReader{err})
	case len(head) < n:
		return head, bytes.NewReader(head)
	}
	return head, io.MultiReader(bytes.NewReader(head), r)
}

type failedReader struct{ err error }

func (f failedReader) Read([]byte) (int, error) { return 0, f.err }
