package sqliteindex

import "github.com/spinne/spinne/internal/fulltext"

// A document's id is, from the highest bit down, a serial number, two bits that mean
// nothing, and its size. So ranking a match needs no look-up. The layout is a stored
// format, and follows no constant of another package. In ids from format 1 the two
// bits may be set.
const (
	sizeMask    = 1<<10 - 1
	serialShift = 12
)

func newID(serial int64, size fulltext.Size) int64 { return serial<<serialShift | int64(size) }

func sizeOf(id int64) fulltext.Size { return fulltext.Size(id & sizeMask) }
