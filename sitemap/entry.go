package sitemap

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index/field"
	"github.com/spinne/spinne/internal/dates"
	"github.com/spinne/spinne/internal/weburl"
)

// A Kind says what an [Entry] points to.
type Kind string

// The kinds.
const (
	Page  Kind = "page"
	Child Kind = "sitemap" // another sitemap, listed by an index
)

// An Entry is one page or child sitemap. The caller may keep it.
type Entry struct {
	Kind Kind
	// URL is absolute. If it could not be resolved it is the text as written,
	// possibly empty, and there is a warning.
	URL string
	// LastMod is when the page last changed, and never a date of publication. It
	// keeps the offset that was written, and is in UTC without one. It is zero if
	// it is absent or unreadable.
	LastMod time.Time
	// LastModDateOnly is set if LastMod was written without a time of day.
	LastModDateOnly bool
	// Published is the publication date of a news entry or a feed's item.
	Published  time.Time
	ChangeFreq ChangeFreq
	// Priority is from 0 to 1, and 0.5 if it is absent or unreadable.
	Priority float64
	// Fields are the entry's meta elements.
	Fields field.List
	// ACL has one list for each acl element. It is nil if there is none, and if
	// ACLErr is set: look at ACLErr first.
	ACL acl.ACL
	// ACLErr says why an access list that is there cannot be read. Nobody should
	// be admitted to such a page.
	ACLErr error
	// Warnings name what was unreadable and left out, other than access lists.
	Warnings []string
}

// A ChangeFreq says how often a page is expected to change. It is empty if unset.
type ChangeFreq string

// The frequencies of the sitemap protocol.
const (
	Always  ChangeFreq = "always"
	Hourly  ChangeFreq = "hourly"
	Daily   ChangeFreq = "daily"
	Weekly  ChangeFreq = "weekly"
	Monthly ChangeFreq = "monthly"
	Yearly  ChangeFreq = "yearly"
	Never   ChangeFreq = "never"
)

// Interval returns the time between changes: 0 for [Always], 30 days for a month
// and 365 for a year. ok is false if f is unset or [Never].
func (f ChangeFreq) Interval() (d time.Duration, ok bool) {
	const day = 24 * time.Hour
	switch f {
	case Always:
		return 0, true
	case Hourly:
		return time.Hour, true
	case Daily:
		return day, true
	case Weekly:
		return 7 * day, true
	case Monthly:
		return 30 * day, true
	case Yearly:
		return 365 * day, true
	}
	return 0, false
}

func newEntry(kind Kind) *Entry { return &Entry{Kind: kind, Priority: 0.5} }

func (e *Entry) warn(format string, args ...any) {
	e.Warnings = append(e.Warnings, fmt.Sprintf(format, args...))
}

func (e *Entry) setURL(base, written string) {
	e.URL = written
	if written == "" {
		e.warn("the entry has no URL")
		return
	}
	if isAbsolute(written) {
		base = "" // saves parsing it
	}
	resolved, err := weburl.Resolve(base, written)
	if err != nil {
		e.warn("URL %.200q: %.200v", written, err)
		return
	}
	e.URL = resolved
}

func isAbsolute(url string) bool {
	scheme, rest, _ := strings.Cut(url, "://")
	return rest != "" && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "file"))
}

// date reads the date in an element. An empty element has the zero date.
func (e *Entry) date(el *element) dates.Date {
	if el.text() == "" {
		return dates.Date{}
	}
	d, err := dates.Parse(el.text())
	if err != nil {
		e.warn("%s: %v", el.name, err)
	}
	return d
}

func (e *Entry) setLastMod(d dates.Date) { e.LastMod, e.LastModDateOnly = d.Time, d.DateOnly }

func (e *Entry) setChangeFreq(written string) {
	f := ChangeFreq(strings.ToLower(written))
	if _, ok := f.Interval(); !ok && f != Never && f != "" {
		e.warn("changefreq %.60q: use always, hourly, daily, weekly, monthly, yearly or never", written)
		return
	}
	e.ChangeFreq = f
}

func (e *Entry) setPriority(written string) {
	p, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64)
	switch {
	case err == nil && p >= 0 && p <= 1:
		e.Priority = p
	case written != "":
		e.warn("priority %.60q: use a number from 0.0 to 1.0", written)
	}
}
