package sweep

import (
	"testing"
	"time"

	"github.com/spinne/spinne/crawler/internal/page"
)

func TestSweepAction(t *testing.T) {
	now := time.Now()
	old, recent := now.Add(-forgetAfter-time.Minute).Unix(), now.Unix()
	for _, c := range []struct {
		name string
		page page.Page
		fate page.Fate
		hold bool
		want action
	}{
		{"no document, met lately", page.Page{Met: recent}, page.Delete, false, leave},
		{"no document, met long ago", page.Page{Met: old}, page.Keep, true, removeRecord},
		{"no document, but listed", page.Page{Met: old, Listings: []page.Listing{{}}}, page.Delete, false, leave},
		{"live, met long ago", page.Page{Met: old, Doc: page.Doc{Present: true}}, page.Keep, false, keepDocument},
		{"spared", page.Page{Doc: page.Doc{Present: true}}, page.Spare, false, spareDocument},
		{"gone", page.Page{Doc: page.Doc{Present: true}}, page.Delete, false, deleteDocument},
		{"gone, and maybe written", page.Page{Doc: page.Doc{Dirty: true}}, page.Delete, false, deleteDocument},
		{"gone, under the guard", page.Page{Doc: page.Doc{Present: true}}, page.Delete, true, holdDocument},
	} {
		if got := sweepAction(&c.page, page.Sweep{Now: now}, c.fate, c.hold); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
