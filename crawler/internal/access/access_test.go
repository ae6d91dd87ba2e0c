package access

import (
	"errors"
	"strings"
	"testing"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/index/field"
)

// admitted returns those of three readers whom an ACL admits.
func admitted(a acl.ACL) string {
	var names []string
	for _, name := range []string{"ann", "bob", "eve"} {
		if a.Admits(acl.NewReader(acl.Principal(name))) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func listed(listings ...page.Listing) *page.Page {
	return &page.Page{Key: "https://a.test/", Listings: listings}
}

func TestWhoIsAdmitted(t *testing.T) {
	rules, err := acl.NewRules(acl.Rule{Action: acl.Grant, Principal: "$1", Field: "owner", Pattern: "(.+)"})
	if err != nil {
		t.Fatal(err)
	}
	open, closed := Policy{Default: acl.Public()}, Policy{}
	chosen := Policy{Default: acl.GrantTo("ann"), Explicit: true}
	ruled := Policy{Default: acl.GrantTo("ann"), Rules: rules, FieldPrefix: "map_"}
	replaced := Policy{Func: func(string, field.List, acl.ACL) (acl.ACL, error) { return acl.GrantTo("eve"), nil }}
	annAndBob, bobOwns := acl.GrantTo("ann", "bob"), field.List{field.New("owner", "bob")}

	for name, c := range map[string]struct {
		policy    Policy
		page      *page.Page
		extracted field.List
		want      string
	}{
		"the default":                            {open, listed(), nil, "ann bob eve"},
		"a rule before the default":              {ruled, listed(), bobOwns, "bob"},
		"a rule on the entry's metadata":         {ruled, listed(page.Listing{Fields: bobOwns}), nil, "bob"},
		"an entry before a rule":                 {ruled, listed(page.Listing{ACL: acl.GrantTo("eve")}), bobOwns, "eve"},
		"the function before an entry":           {replaced, listed(page.Listing{ACL: annAndBob}), nil, "eve"},
		"two entries must both admit":            {open, listed(page.Listing{ACL: annAndBob}, page.Listing{ACL: acl.GrantTo("bob", "eve")}), nil, "bob"},
		"a discovered entry narrows":             {open, listed(page.Listing{ACL: annAndBob, Discovered: true}), nil, "ann bob"},
		"a discovered entry opens nothing":       {chosen, listed(page.Listing{ACL: annAndBob, Discovered: true}), nil, "ann"},
		"nor does its metadata":                  {ruled, listed(page.Listing{Fields: bobOwns, Discovered: true}), nil, ""},
		"nor an entry of a cut-off sitemap":      {chosen, listed(page.Listing{ACL: annAndBob, Doubtful: true}), nil, "ann"},
		"nor that of a redirect":                 {closed, listed(page.Listing{ACL: annAndBob, Via: "old"}), nil, ""},
		"unless redirects pass their entries on": {Policy{PassOn: true}, listed(page.Listing{ACL: annAndBob, Via: "old"}), nil, "ann bob"},
	} {
		got, err := c.policy.ACL(c.page, c.extracted, Sitemaps{})
		if err != nil || admitted(got) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, admitted(got), err, c.want)
		}
	}
}

func TestPageOutsideSitemapsWithACLsGetsOnlyAChosenDefault(t *testing.T) {
	var s Sitemaps
	s.Carried.Note(page.Listing{ACL: acl.GrantTo("ann")})
	for explicit, want := range map[bool]string{false: "", true: "ann bob eve"} {
		p := Policy{Default: acl.Public(), Explicit: explicit}
		for _, pg := range []*page.Page{listed(), listed(page.Listing{Discovered: true})} {
			if got, err := p.ACL(pg, nil, s); err != nil || admitted(got) != want {
				t.Errorf("explicit %v, listings %+v: %q, %v", explicit, pg.Listings, admitted(got), err)
			}
		}
	}
}

func TestDoubtGivesNoACL(t *testing.T) {
	p := Policy{Default: acl.Public()}
	if got, err := p.ACL(listed(), nil, Sitemaps{Incomplete: true}); got != nil || !errors.Is(err, page.ErrWait) {
		t.Errorf("a new page while a sitemap is unread: %v, %v", got, err)
	}
	p.Func = func(string, field.List, acl.ACL) (acl.ACL, error) { panic("boom") }
	for cause, pg := range map[string]*page.Page{
		"boom":            listed(),
		"blank principal": listed(page.Listing{ACL: acl.Public()}, page.Listing{ACLError: "blank principal"}),
	} {
		if got, err := p.ACL(pg, nil, Sitemaps{}); got != nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v, %v", cause, got, err)
		}
	}
}
