package sqliteindex

import (
	"testing"

	"github.com/spinne/spinne/internal/fulltext"
)

// Stored indexes hold these ids. Other values need a new format version.
func TestTheLayoutOfIDsIsFixed(t *testing.T) {
	for _, test := range []struct {
		serial      int64
		title, text int
		want        int64
	}{
		{1, 0, 0, 0x1000},
		{2, 16, 1023, 0x2141},
		{1 << 40, 1000, 1<<31 - 1, 1<<52 | 0x3e7},
	} {
		size := fulltext.SizeOf(test.title, test.text)
		id := newID(test.serial, size)
		if id != test.want || sizeOf(id) != size || sizeOf(id|0xc00) != size {
			t.Errorf("%+v: the id is %#x, with the size %d", test, id, sizeOf(id))
		}
	}
}
