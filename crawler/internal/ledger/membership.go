package ledger

import (
	"crypto/rand"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/spinne/spinne/crawler/backend"
)

// A Membership is the processes that work on one run in a shared storage. It is part
// of the source's state, so every change to it is one compare-and-swap.
//
// All of them visit pages. Whatever must happen once (reading the sitemaps,
// settling, the sweep) is done by whichever is the leader at the time.
type Membership struct {
	ID string `json:"id"`
	// Terms, Settings and Full are the founder's. Others must match them.
	Terms    Terms       `json:"terms"`
	Settings Fingerprint `json:"settings"`
	Full     bool        `json:"full,omitempty"`
	// AllowMassDelete says that any of them was given that option.
	AllowMassDelete bool `json:"goAhead,omitempty"`
	// Members has the time, by the storage's clock, at which each counts as dead.
	Members map[string]time.Time `json:"members"`
	Leader  string               `json:"steward,omitempty"`
	// Begun says that a leader has made the run ready for the others.
	Begun bool `json:"begun,omitempty"`
	// Several says that a second process has joined.
	Several bool `json:"several,omitempty"`
	// Timed is up to when the run's duration has been counted.
	Timed time.Time `json:"timed"`
}

// Terms has a hash for each group of settings, beyond the [Fingerprint], that all
// processes of a run must share.
type Terms struct {
	Starts   string `json:"starts"`
	Pace     string `json:"pace"`
	Budget   string `json:"budget"`
	Deletion string `json:"deletion"`
}

// differences names the settings in which two memberships differ.
func (c *Membership) differences(other *Membership) (names []string) {
	a, b := c.Settings, other.Settings
	for _, part := range []struct{ own, other, name string }{
		{a.Scope, b.Scope, "scope"},
		{a.Extraction, b.Extraction, "extraction, request headers or release"},
		{a.Access, b.Access, "ACL settings"},
		{a.Account, b.Account, "account"},
		{a.Mappings, b.Mappings, "URL mappings"},
		{a.Revision, b.Revision, "revision"},
		{c.Terms.Starts, other.Terms.Starts, "mode, start URLs or sitemaps"},
		{c.Terms.Pace, other.Terms.Pace, "pace for a host"},
		{c.Terms.Budget, other.Terms.Budget, "budget of pages or time"},
		{c.Terms.Deletion, other.Terms.Deletion, "deletion settings"},
	} {
		if part.own != part.other {
			names = append(names, part.name)
		}
	}
	return names
}

// Membership returns the membership at work on a kind of run, without its dead; or nil.
func (s *State) Membership(kind backend.Kind) *Membership {
	c := s.Memberships[kind]
	if c == nil {
		return nil
	}
	maps.DeleteFunc(c.Members, func(_ string, until time.Time) bool { return until.Before(s.Now) })
	if _, alive := c.Members[c.Leader]; !alive {
		c.Leader = ""
	}
	if len(c.Members) == 0 {
		return nil
	}
	return c
}

// Admit returns the membership that a process with the wishes of want may join, and
// founds it if there is none.
func (s *State) Admit(kind backend.Kind, want Membership) (*Membership, error) {
	c := s.Membership(kind)
	switch {
	case c == nil:
		c = &want
		c.ID, c.Members, c.Timed = rand.Text(), map[string]time.Time{}, s.Now
		if s.Memberships == nil {
			s.Memberships = map[backend.Kind]*Membership{}
		}
		s.Memberships[kind] = c
	case len(c.differences(&want)) > 0:
		return nil, fmt.Errorf("%w, whose processes differ from this one in: %s; let it end, or end them",
			backend.ErrBusy, strings.Join(c.differences(&want), "; "))
	case want.Full && !c.Full && len(s.Runs[kind].Report.Full) == 0:
		return nil, fmt.Errorf("%w, which is not a full one", backend.ErrBusy)
	}
	c.AllowMassDelete, c.Several = c.AllowMassDelete || want.AllowMassDelete, len(c.Members) > 0
	return c, nil
}
