package pdf

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/bidi"
)

func isRightToLeft(r rune) bool {
	if r < 0x590 {
		return false
	}
	properties, _ := bidi.LookupRune(r)
	return (properties.Class() == bidi.R || properties.Class() == bidi.AL) && unicode.IsLetter(r)
}

// readingOrder returns the text of a page that has Arabic or Hebrew. PDFium gives
// some of their words backwards, depending on how the file draws them, so each is
// checked against where its letters stand.
func (f *file) readingOrder(page references.FPDF_TEXTPAGE, count int) (string, error) {
	chars := make([]rune, count)
	for i := range chars {
		got, err := f.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: page, Index: i})
		if err != nil {
			return "", err
		}
		chars[i] = rune(got.Unicode)
	}
	reorder(chars, func(a, b int) bool { return f.isLeftOf(page, a, b) })
	var units []uint16 // PDFium gives the halves of a surrogate pair one by one
	for _, r := range chars {
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	return string(utf16.Decode(units)), nil
}

// isLeftOf compares two characters along their line, however that is turned.
func (f *file) isLeftOf(page references.FPDF_TEXTPAGE, a, b int) bool {
	first, errA := f.engine.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: page, Index: a})
	second, errB := f.engine.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: page, Index: b})
	turn, err := f.engine.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: page, Index: a})
	if errA != nil || errB != nil || err != nil {
		return false
	}
	// The angle is clockwise, and slanted letters have a small one.
	sin, cos := math.Sincos(math.Round(float64(turn.CharAngle)/(math.Pi/2)) * math.Pi / 2)
	across := second.Left + second.Right - first.Left - first.Right
	up := second.Top + second.Bottom - first.Top - first.Bottom
	return across*cos-up*sin > 0.1
}

// A word is the characters [start, end), and the last letter among them.
type word struct{ start, end, last int }

// reorder turns round the right-to-left words, and the rows of such words, that
// run from left to right. isLeftOf takes the places that the characters had before.
func reorder(chars []rune, isLeftOf func(a, b int) bool) {
	var row []word
	for i := 0; i < len(chars); i++ {
		if !isRightToLeft(chars[i]) {
			continue
		}
		w := word{start: i}
		for ; i < len(chars) && (isRightToLeft(chars[i]) || unicode.Is(unicode.Mn, chars[i])); i++ {
			if isRightToLeft(chars[i]) {
				w.last = i
			}
		}
		w.end = i
		row = append(row, w)
		if i+1 >= len(chars) || chars[i] != ' ' || !isRightToLeft(chars[i+1]) {
			reorderRow(chars, row, isLeftOf)
			row = row[:0]
		}
	}
}

func reorderRow(chars []rune, row []word, isLeftOf func(a, b int) bool) {
	backwards := len(row) > 1
	for i := 1; i < len(row) && backwards; i++ {
		backwards = isLeftOf(row[i-1].start, row[i].start)
	}
	for _, w := range row {
		// Turning the row turns each word once more.
		if isLeftOf(w.start, w.last) != backwards {
			slices.Reverse(chars[w.start:w.end])
		}
	}
	if backwards {
		slices.Reverse(chars[row[0].start:row[len(row)-1].end])
	}
}
