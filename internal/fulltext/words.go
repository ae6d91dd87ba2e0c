package fulltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWord is the number of bytes after which the rest of a word is ignored.
const maxWord = 64

// A scanner yields the words of a text. It reads every character as its
// compatibility decomposition, so composed and NFKD text give the same words.
type scanner struct {
	text string
	// word is the current word, folded; it came from text[start:end].
	word       []byte
	start, end int
	// typed is the word with its case and diacritics, decomposed.
	typed []byte
	// syllable says that the word is one character of a script without spaces.
	syllable bool

	pos  int    // text[:pos] was read
	from int    // text[from:pos] is the character read last
	rest []rune // what is left of its decomposition
	room [20]rune
}

func (s *scanner) reset(text string) { s.text, s.pos, s.rest = text, 0, nil }

// ASCII characters are letters or digits, separators, or need a closer look.
const (
	plainSeparator = 0
	special        = 1
)

// asciiFold maps a letter or digit to lower case, and other bytes to the above.
const asciiFold = "" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x000123456789\x00\x00\x00\x00\x00\x00" +
	"\x00abcdefghijklmnopqrstuvwxyz\x00\x00\x00\x00\x00" +
	"\x00abcdefghijklmnopqrstuvwxyz\x00\x00\x00\x00\x00" +
	special32 + special32 + special32 + special32

const special32 = "\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01"

// next moves to the next word.
func (s *scanner) next() bool {
	if len(s.rest) > 0 {
		return s.nextUnicode()
	}
	text, i := s.text, s.pos
	for i < len(text) && asciiFold[text[i]] == plainSeparator {
		i++
	}
	start, word := i, s.word[:0]
	for limit := min(len(text), i+maxWord); i < limit && asciiFold[text[i]] > special; i++ {
		word = append(word, asciiFold[text[i]])
	}
	s.word = word
	if i == len(text) || asciiFold[text[i]] == plainSeparator {
		s.start, s.end, s.pos = start, i, i
		s.typed, s.syllable = append(s.typed[:0], text[start:i]...), false
		return i > start
	}
	s.pos = start
	return s.nextUnicode()
}

func (s *scanner) nextUnicode() bool {
	s.word, s.typed, s.syllable = s.word[:0], s.typed[:0], false
	compose := false
	for len(s.rest) > 0 || s.read() {
		r := s.rest[0]
		kind, begun := kindOf(r), len(s.word) > 0
		if begun && (kind == syllable || (kind == letter && s.syllable)) {
			break
		}
		s.rest = s.rest[1:]
		if begun && kind == separator {
			s.readSuffix(r)
			break
		}
		if !begun {
			if kind != letter && kind != syllable {
				continue
			}
			s.start, s.syllable = s.from, kind == syllable
		}
		s.end = s.pos
		if kind == ignorable || len(s.word) >= maxWord {
			continue
		}
		if kind != diacritic {
			s.word = appendFolded(s.word, r)
		}
		if kind != diacritic || len(s.typed) < 4*maxWord {
			s.typed = utf8.AppendRune(s.typed, r)
		}
		compose = compose || kind == mark
	}
	if compose {
		s.word = append(s.word[:0], norm.NFC.String(string(s.word))...)
	}
	return len(s.word) > 0
}

// read decomposes the next character into s.rest.
func (s *scanner) read() bool {
	if s.pos >= len(s.text) {
		return false
	}
	text := s.text[s.pos:]
	r, size := utf8.DecodeRuneInString(text)
	s.from, s.pos = s.pos, s.pos+size
	s.rest = append(s.room[:0], r)
	// A trade mark sign would become letters, and change the name before it.
	if size > 1 && r != '™' && r != '℠' {
		if parts := norm.NFKD.PropertiesString(text).Decomposition(); parts != nil {
			s.rest = s.room[:0]
			for _, part := range string(parts) {
				s.rest = append(s.rest, part)
			}
		}
	}
	return true
}

// readSuffix handles the separators that belong to the word before them: it
// keeps those of C++ and C#, and drops a possessive 's.
func (s *scanner) readSuffix(r rune) {
	after := s.text[s.pos:]
	switch {
	case r == '+' && len(s.word) == 1 && s.word[0] >= 'a' && strings.HasPrefix(after, "+"):
		s.pos++
		s.word, s.end = append(s.word, "++"...), s.pos
		s.typed = append(s.typed, "++"...)
	case r == '#' && len(s.word) == 1 && s.word[0] >= 'a' && !startsWord(after):
		s.word, s.end = append(s.word, '#'), s.pos
		s.typed = append(s.typed, '#')
	case (r == '\'' || r == '’') && after != "" && after[0]|0x20 == 's' && !startsWord(after[1:]):
		s.pos++
	}
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return kindOf(r) != separator
}

type runeKind int

const (
	separator runeKind = iota
	letter
	syllable  // of a script without spaces: a word by itself, found in phrases
	mark      // part of the character before it
	diacritic // a mark that folding drops
	ignorable // neither ends a word nor counts in it
)

func kindOf(r rune) runeKind {
	switch {
	case r < utf8.RuneSelf:
		if asciiFold[r] > special {
			return letter
		}
		return separator
	case 0x4e00 <= r && r <= 0x9fff: // these two cases only save time
		return syllable
	case 'А' <= r && r <= 'я':
		return letter
	case 0x300 <= r && r <= 0x36f, // Latin, Greek and Cyrillic
		0x653 <= r && r <= 0x655, // Arabic madda and hamza
		r == 0x93c:               // Devanagari nukta
		return diacritic
	case 0x591 <= r && r <= 0x5c7 && unicode.IsMark(r), // Hebrew points and accents
		0x64b <= r && r <= 0x65f, r == 0x670, r == 0x640, // Arabic vowel signs and tatweel
		0xfe00 <= r && r <= 0xfe0f,                                    // variation selectors
		r == 0xad, r == 0x200c, r == 0x200d, r == 0x2060, r == 0xfeff: // soft hyphen and joiners
		return ignorable
	case 0x1160 <= r && r <= 0x11ff, unicode.IsMark(r): // the former: Hangul vowels and finals
		return mark
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return syllable
	}
	return letter
}

// appendFolded makes one of the letters that people type for one another.
func appendFolded(word []byte, r rune) []byte {
	switch r = unicode.ToLower(unicode.ToUpper(r)); r {
	case 'ß':
		return append(word, "ss"...)
	case 'æ':
		return append(word, "ae"...)
	case 'œ':
		return append(word, "oe"...)
	case 'ø':
		r = 'o'
	case 'ł':
		r = 'l'
	case 'đ', 'ð':
		r = 'd'
	case 'þ':
		return append(word, "th"...)
	case 'ħ':
		r = 'h'
	case 'ґ':
		r = 'г'
	case '\u0671': // alef wasla: alef
		r = '\u0627'
	case '\u0649', '\u06cc': // alef maksura, Farsi yeh: yeh
		r = '\u064a'
	case '\u0629', '\u06c1', '\u06d5': // ta marbuta, heh goal, ae: heh
		r = '\u0647'
	case '\u06a9': // keheh: kaf
		r = '\u0643'
	}
	for _, zero := range [...]rune{0x660, 0x6f0, 0x966} { // Arabic, Persian and Devanagari digits
		if zero <= r && r <= zero+9 {
			r += '0' - zero
		}
	}
	return utf8.AppendRune(word, r)
}
