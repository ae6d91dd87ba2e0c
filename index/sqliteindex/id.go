package sqliteindex

import "github.com/spinne/spinne/internal/fulltext"

// A document's id is, from the highest bit down, a serial number, the languages
// that it is indexed under, and its size. So ranking a match needs no look-up.
// The layout is a stored format, and follows no constant of another package.
const (
	sizeMask    = 1<<10 - 1
	englishBit  = 1 << 10
	germanBit   = 1 << 11
	serialShift = 12
)

func newID(serial int64, languages fulltext.Languages, size fulltext.Size) int64 {
	id := serial<<serialShift | int64(size)
	if languages[fulltext.English] {
		id |= englishBit
	}
	if languages[fulltext.German] {
		id |= germanBit
	}
	return id
}

func sizeOf(id int64) fulltext.Size { return fulltext.Size(id & sizeMask) }

func languagesOf(id int64) fulltext.Languages {
	return fulltext.Languages{fulltext.English: id&englishBit != 0, fulltext.German: id&germanBit != 0}
}
