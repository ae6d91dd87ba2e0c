package sqliteindex

import (
	"testing"

	"github.com/spinne/spinne/internal/fulltext"
)

// Stored indexes hold these ids. Other values need a new format version.
func TestTheLayoutOfIDsIsFixed(t *testing.T) {
	for _, test := range []struct {
		serial      int64
		language    string
		title, text int
		want        int64
	}{
		{1, "en", 0, 0, 0x1000},
		{2, "de", 16, 1023, 0x2941},
		{1 << 40, "", 1000, 1<<31 - 1, 1<<52 | 0xbe7},
	} {
		size := fulltext.SizeOf(test.title, test.text)
		id := newID(test.serial, fulltext.LanguagesOf(test.language, ""), size)
		if id != test.want || sizeOf(id) != size || sizeOf(id|0xc00) != size {
			t.Errorf("%+v: the id is %#x, with the size %d", test, id, sizeOf(id))
		}
	}
}
