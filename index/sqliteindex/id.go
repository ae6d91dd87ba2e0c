package sqliteindex

import "github.com/spinne/spinne/internal/fulltext"

// A document's id is, from the highest bit down, a serial number, two bits and its
// size. So ranking a match needs no look-up. The layout is a stored format, and
// follows no constant of another package.
const (
	sizeMask = 1<<10 - 1
	// listingBit meant something else in format 1, whose migration clears it.
	listingBit = 1 << 10
	// foreignBit is clear only if the document has no terms but English ones.
	foreignBit  = 1 << 11
	serialShift = 12
)

func newID(serial int64, languages fulltext.Languages, size fulltext.Size) int64 {
	return withLanguages(serial<<serialShift|int64(size), languages)
}

func withLanguages(id int64, languages fulltext.Languages) int64 {
	if languages != fulltext.English {
		return id | foreignBit
	}
	return id
}

func sizeOf(id int64) fulltext.Size { return fulltext.Size(id & sizeMask) }
