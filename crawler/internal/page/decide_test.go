package page

import (
	"errors"
	"testing"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

func rulesFor(run int64, readers acl.ACL, err error) *Rules {
	return &Rules{
		Run: run, Epoch: 1, Visits: func(string) bool { return true },
		ACL: func(*Page, field.List) (acl.ACL, error) { return readers, err },
	}
}

func content(text string) *FetchResult {
	return &FetchResult{
		Outcome: Outcome{Status: 200}, Content: LastContent{Hash: text, ETag: text},
		Document: &index.Document{Text: text}, Links: PackLinks([]Link{{URL: text}}),
	}
}

func answer(reason Reason) *FetchResult { return &FetchResult{Outcome: Outcome{Reason: reason}} }

func askAgain(p Page, first Reason) Page {
	p.Doubt = Doubt{Stage: AskAgain, Run: 2, Ends: first}
	return p
}

func describe(w Write) string {
	switch {
	case w.Document != nil:
		return "document"
	case w.ACL != nil && len(*w.ACL) == 0:
		return "hide"
	case w.ACL != nil:
		return "acl"
	case w.Delete:
		return "delete"
	}
	return ""
}

func TestDecide(t *testing.T) {
	visit := Visit{Now: time.Now()}
	known, _ := rulesFor(1, acl.Public(), nil).Decide(Page{Key: "a"}, content("old"), visit)
	public, staff := rulesFor(2, acl.Public(), nil), rulesFor(2, acl.GrantTo("staff"), nil)
	empty, alias := content(""), content("new")
	empty.Suspect, alias.Content.Canonical = "an empty body", "b"
	for _, c := range []struct {
		name       string
		page       Page
		rules      *Rules
		answer     *FetchResult
		reason     Reason
		write      string
		keepsLinks bool
	}{
		{"new", Page{}, public, content("new"), Indexed, "document", false},
		{"edited", known, public, content("new"), Indexed, "document", false},
		{"the same content", known, public, content("old"), Indexed, "", true},
		{"a 304", known, public, &FetchResult{Unchanged: true}, Indexed, "", true},
		{"a 304, and a new ACL", known, staff, &FetchResult{Unchanged: true}, Indexed, "acl", true},
		{"failing", known, public, answer(Timeout), Timeout, "", true},
		{"failing, and a new ACL", known, staff, answer(Timeout), Timeout, "acl", true},
		{"gone, at first", known, public, answer(Gone), HTTPError, "", true},
		{"gone, when asked again", askAgain(known, Gone), public, answer(Gone), Gone, "", false},
		{"back, when asked again", askAgain(known, Gone), public, &FetchResult{Unchanged: true}, Indexed, "", true},
		{"failing, when asked again", askAgain(known, Gone), public, answer(Timeout), Timeout, "", true},
		{"refused, and then failing", askAgain(known, AccessDenied), public, answer(Timeout), Timeout, "hide", true},
		{"an empty body", known, public, empty, HTTPError, "", true},
		{"an unreadable ACL", known, rulesFor(2, nil, errors.New("bad")), content("new"), ACLUnreadable, "hide", false},
		{"new, while a sitemap fails", Page{}, rulesFor(2, nil, ErrWait), content("new"), ACLUnreadable, "", false},
		{"a new alias", Page{}, public, alias, CanonicalAlias, "", false},
		{"a document that names a canonical", askAgain(known, CanonicalAlias), public, alias, Indexed, "document", false},
	} {
		got, w := c.rules.Decide(c.page, c.answer, visit)
		if got.Outcome.Reason != c.reason || describe(w) != c.write || (got.Links == known.Links) != c.keepsLinks {
			t.Errorf("%s: got %+v, the write %q and the links %q", c.name, got.Outcome, describe(w), got.Links)
		}
		if (got.Failures == 1) != c.reason.Failing() {
			t.Errorf("%s: got %d failures", c.name, got.Failures)
		}
	}
}

func TestAssess(t *testing.T) {
	visit, rules := Visit{Now: time.Now()}, rulesFor(2, acl.Public(), nil)
	const text = "Whoever comes by bicycle finds the racks behind the canteen, next to the gate. They have a roof, and a pump hangs on the wall."
	shows := func(title, text string, sign Sign) *FetchResult {
		a := content(text)
		a.Face, a.Content.Outline = Face{Title: title, Text: text, Short: true, Sign: sign}, OutlineOf(title, text)
		return a
	}
	known, _ := rulesFor(1, acl.Public(), nil).Decide(Page{Key: "a"}, shows("Bicycles", text, NoSign), visit)
	released := known
	released.Last.Outline = Outline{}
	with := func(d Doubt) Page {
		p := known
		p.Doubt = d
		return p
	}
	other := shows("Hoppla", "Gleich wieder da", NoSign)
	for _, c := range []struct {
		name   string
		page   Page
		answer *FetchResult
		want   Stage
	}{
		{"an edit", known, shows("Bicycles", text+" It is free.", NoSign), Believed},
		{"another page", known, other, SetAside},
		{"another page, for a record of the first release", released, other, SetAside},
		{"another page, accepted", with(Doubt{Stage: Accepted, Run: 2, Look: other.Look()}), other, Believed},
		{"another page, rejected", with(Doubt{Stage: Rejected, Run: 2}), answer(HTTPError), StandIn},
		{"a notice", known, shows("Just a moment", "", Notice), StandIn},
		{"a notice that has lasted", with(Doubt{Runs: DoubtedRuns}), shows("Just a moment", "", Notice), SetAside},
		{"a notice on a new page", Page{}, shows("Just a moment", "", Notice), Believed},
		{"a named notice on a new page", Page{}, shows("Wait", "", Named), StandIn},
		{"a broken link", Page{}, answer(Gone), Believed},
		{"refused, after a 404", askAgain(known, Gone), answer(AccessDenied), SetAside},
		{"no time to ask again", askAgain(known, Gone), answer(Budget), Unasked},
		{"gone, as the run without time saw", with(Doubt{Stage: Unasked, Run: 1, Ends: Gone}), answer(Gone), Believed},
	} {
		if got := rules.Assess(&c.page, c.answer, visit); got.Stage != c.want {
			t.Errorf("%s: got the stage %d, want %d", c.name, got.Stage, c.want)
		}
	}
}
