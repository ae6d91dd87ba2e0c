// Package flow joins pieces of text as a browser lays them out: one space
// between words, one line break between blocks, and none at either end.
package flow

import (
	"encoding/binary"
	"slices"
)

// A Builder collects text, which must be valid UTF-8. It drops soft hyphens and
// control characters, and reads a no-break space as a space. The zero value is
// empty.
type Builder struct {
	buf []byte
	gap byte // the space or line break that is owed before the next word
}

// Write adds text in which a line break is a space.
func (b *Builder) Write(text []byte) { b.write(text, ' ') }

// WriteLines adds text whose line breaks count.
func (b *Builder) WriteLines(text []byte) { b.write(text, '\n') }

func (b *Builder) write(text []byte, newline byte) {
	n, gap := len(b.buf), b.gap
	buf := slices.Grow(b.buf, len(text)+1)[:n+len(text)+1]
	for i := 0; i < len(text); i++ {
		for gap == 0 && n > 0 && i+8 < len(text) && isPlain(binary.LittleEndian.Uint64(text[i:])) {
			copy(buf[n:n+8], text[i:i+8])
			n, i = n+8, i+8
			if buf[n-1] == ' ' {
				n, gap = n-1, ' '
			}
		}
		c := text[i]
		if c <= ' ' || c >= 0x7F {
			switch {
			case c == '\n' || c == '\r':
				if gap != '\n' {
					gap = newline
				}
				continue
			case c == 0 || c == 0x7F:
				continue
			case c == 0xC2 && i+1 < len(text) && text[i+1] == 0xAD:
				i++
				continue
			case c == 0xEF && i+2 < len(text) && text[i+1] == 0xBB && text[i+2] == 0xBF:
				i += 2
				continue
			case c == 0xC2 && i+1 < len(text) && text[i+1] <= 0xA0:
				i++
				fallthrough
			case c <= ' ':
				if gap == 0 {
					gap = ' '
				}
				continue
			}
		}
		if gap != 0 {
			if n > 0 {
				buf[n] = gap
				n++
			}
			gap = 0
		}
		buf[n] = c
		n++
	}
	b.buf, b.gap = buf[:n], gap
}

// isPlain reports whether eight bytes are printable ASCII with no two spaces in
// a row, as most of a text is, and so can be copied at once.
func isPlain(eight uint64) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	unprintable := (eight | (eight + ones) | (eight - ' '*ones)) & highs
	spaces := ^(eight + (0x80-'!')*ones) & highs
	return unprintable == 0 && spaces&(spaces<<8) == 0
}

// Space ends the current word.
func (b *Builder) Space() {
	if b.gap == 0 {
		b.gap = ' '
	}
}

// Break ends the current line.
func (b *Builder) Break() { b.gap = '\n' }

// Len returns the number of bytes up to the end of the last word.
func (b *Builder) Len() int { return len(b.buf) }

// Start returns where the text that was added since Len was n begins.
func (b *Builder) Start(n int) int {
	if n < len(b.buf) && (b.buf[n] == ' ' || b.buf[n] == '\n') {
		return n + 1
	}
	return n
}

// From returns the text that was added since Len was n, in the builder's memory.
func (b *Builder) From(n int) []byte { return b.buf[n:] }

// String returns a copy of the text.
func (b *Builder) String() string { return string(b.buf) }

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() { b.buf, b.gap = b.buf[:0], 0 }

// Line returns text as one tidy line.
func Line[T string | []byte](text T) string {
	var b Builder
	b.Write([]byte(text))
	return b.String()
}
