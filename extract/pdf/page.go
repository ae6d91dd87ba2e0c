package pdf

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spinne/spinne/extract/internal/document"
)

const (
	maxHeadingBytes = 500
	// lookAhead is how many of a page's bookmarks may be missing from its text
	// before the later ones are missed too.
	lookAhead = 8
)

// A heading is a bookmark, to be found among the lines of its page.
type heading struct {
	level   int
	letters string
}

// letters returns what is left of a heading without its number, spacing and case.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// PDFium marks most hyphens at the end of a line with U+0002 or U+FFFE, and
// leaves out the line break.
var brokenWord = regexp.MustCompile(`(\pL)(?:[\x{2}\x{FFFE}]\n?|[-\x{AD}]\n)(\pL+)`)

// joinWords mends the words that the ends of lines have broken.
func joinWords(text string) string {
	text = brokenWord.ReplaceAllStringFunc(text, func(match string) string {
		m := brokenWord.FindStringSubmatch(match)
		before, _ := utf8.DecodeRuneInString(m[1])
		after, _ := utf8.DecodeRuneInString(m[2])
		switch {
		case slices.Contains([]string{"und", "oder", "bzw", "sowie", "and"}, m[2]): // Ein- und Ausgabe
			return m[1] + "- " + m[2]
		case unicode.IsLower(before) && unicode.IsUpper(after): // Debian-System
			return m[1] + "-" + m[2]
		}
		return m[1] + m[2]
	})
	return strings.NewReplacer("\x02", "-", "\uFFFE", "-").Replace(text)
}

// ligature also matches the shaped forms of Hebrew and Arabic letters.
var ligature = regexp.MustCompile(`[\x{FB00}-\x{FDFF}\x{FE70}-\x{FEFC}]`)

// writePage guesses paragraphs from lines: one ends with a line that is short.
func writePage(b *document.Builder, text string, headings []heading) {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\r\n", "\n")
	text = ligature.ReplaceAllStringFunc(text, norm.NFKC.String)
	// The width is measured first: mending a word makes one line of two.
	width := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == 2 || r == 0xFFFE }) {
		width = max(width, utf8.RuneCountInString(line))
	}
	var paragraph []string
	flush := func(style document.Style) {
		b.Paragraph(style, func() { b.Text(strings.Join(paragraph, " ")) })
		paragraph = paragraph[:0]
	}
	for line := range strings.SplitSeq(joinWords(text), "\n") {
		line = strings.TrimSpace(line)
		if i := match(headings, line); i >= 0 {
			flush(document.Style{})
			paragraph = append(paragraph, line)
			flush(document.Style{Heading: headings[i].level})
			headings = headings[i+1:]
			continue
		}
		paragraph = append(paragraph, line)
		length := utf8.RuneCountInString(line)
		last, _ := utf8.DecodeLastRuneInString(line)
		if length < width/2 || length < width*9/10 && strings.ContainsRune(".:!?。", last) {
			flush(document.Style{})
		}
	}
	flush(document.Style{})
}

// match returns the index of the heading that line is, or -1.
func match(headings []heading, line string) int {
	if len(headings) == 0 || len(line) > maxHeadingBytes {
		return -1
	}
	own := letters(line)
	return slices.IndexFunc(headings[:min(len(headings), lookAhead)], func(h heading) bool { return own != "" && h.letters == own })
}
