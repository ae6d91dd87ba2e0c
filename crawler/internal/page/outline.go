package page

import (
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// StandInBytes is the most text that a stand-in is taken to have.
	StandInBytes = 64 << 10
	// shortBytes is the length up to which a text may differ from others by an id alone.
	shortBytes = 1 << 10
	// endBytes is how much of a text's beginning and end an outline covers.
	endBytes = 64
)

// An Outline is a few checksums that tell an edit from another page altogether, and
// one page from the next. It is a stored format. The zero value is unknown.
type Outline struct {
	Title, Text, Head, Tail int64
	Size                    int
}

// OutlineOf returns the outline of a title and a text.
func OutlineOf(title, text string) Outline {
	if len(text) <= shortBytes {
		text = withoutIDs(text, false)
	}
	return Outline{
		Title: checksum(withoutIDs(title, false)), Text: checksum(text), Size: len(text),
		Head: checksum(text[:min(len(text), endBytes)]), Tail: checksum(text[max(len(text)-endBytes, 0):]),
	}
}

// checksum is never zero.
func checksum(s string) int64 { return int64(crc32.ChecksumIEEE([]byte(s))) + 1 }

// replaces reports whether the step from old to o is more than an ordinary edit, which
// keeps the title, most of the length, and the beginning or the end.
func (o Outline) replaces(old Outline) bool {
	return o.Title != old.Title || o.Size < old.Size-old.Size/10 || (o.Head != old.Head && o.Tail != old.Tail)
}

var wide = regexp.MustCompile(`[\x{2e80}-\x{ffff}]+`)

// spaceWide sets off the scripts that have no spaces from the ids in them.
func spaceWide(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x2e80 }) {
		return text
	}
	return wide.ReplaceAllString(text, " $0 ")
}

// isLabel reports whether an id is likely to follow a word.
func isLabel(word string) bool {
	word = strings.Trim(word, "(:#=")
	word = word[strings.LastIndexAny(word, "-_")+1:]
	labels := [...]string{"id", "ref", "reference", "request", "ray", "incident", "trace", "nonce"}
	return slices.ContainsFunc(labels[:], func(label string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
}

// withoutIDs returns a text without the words that differ from one request to the next.
// loosely also takes out all numbers and addresses.
func withoutIDs(text string, loosely bool) string {
	var kept strings.Builder
	labelled := false
	for word := range strings.FieldsSeq(spaceWide(text)) {
		numberOrAddress := loosely && (strings.Contains(word, "/") || !strings.ContainsFunc(word, unicode.IsLetter))
		if !labelled && !numberOrAddress && !isID(word) {
			kept.WriteString(word)
			kept.WriteByte(' ')
		}
		labelled = isLabel(word)
	}
	return kept.String()
}

// isID reports whether a word looks like a request id, an IP address or a time.
func isID(word string) bool {
	digits, runs, hex := 0, 0, 0
	for i := range len(word) {
		switch c := word[i]; {
		case c > unicode.MaxASCII:
			return false
		case '0' <= c && c <= '9':
			digits++
			if i == 0 || word[i-1] < '0' || word[i-1] > '9' {
				runs++
			}
		case 'a' <= c|0x20 && c|0x20 <= 'f':
			hex++
		}
	}
	allHex := digits+hex == len(strings.Trim(word, ".,;:()[]#"))
	return digits >= 6 || (runs >= 2 && len(word) >= 6) || (allHex && digits+hex >= 8) || (digits > 0 && len(word) >= 20)
}
