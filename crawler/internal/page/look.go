package page

import (
	"fmt"
	"slices"
	"strings"
)

// A Sign is what a page's own words show it to be.
type Sign int

// The signs. They are stored.
const (
	NoSign Sign = iota
	// Notice is a bot challenge, a consent wall, or a maintenance or error page.
	Notice
	// SignIn asks the reader to sign in, or refuses access.
	SignIn
	// Named is a stand-in that the source's settings name.
	Named
)

// A Look is what an answer is compared with others by.
type Look struct {
	// Title is for people. For a redirect, it and the next two are those of the target.
	Title string
	Sign  Sign
	// Private says that the answer may mean that the page has become private.
	Private bool
	Outline Outline
	// Exact is the checksum of the text without ids, and Loose without any number or
	// address. They are zero if there is no text, or too much for a stand-in.
	Exact, Loose int64
	// Target is where a temporary redirect ends, without the query.
	Target string
}

// Describe names a stand-in for people.
func (l *Look) Describe() string {
	title := "a page without a title"
	if l.Title != "" {
		title = `"` + l.Title + `"`
	}
	switch {
	case l.Target == "":
		return title
	case l.Title == "":
		return "a redirect to " + l.Target
	}
	return fmt.Sprintf("a redirect to %s (%s)", l.Target, title)
}

// Groups reports whether other answers can be like this one.
func (l *Look) Groups() bool { return l.Exact != 0 || l.Target != "" }

// Outcome returns that of a page that has answered with this stand-in.
func (l *Look) Outcome(status int) Outcome {
	o := Outcome{Reason: HTTPError, Detail: "the server sent " + l.Describe() + " in place of the page", Status: status}
	if l.Sign == Named {
		o.Detail += ", and a pattern of ErrorPages.StandIns matches that"
	}
	return o
}

// Look returns what the answer is compared by.
func (a *FetchResult) Look() Look {
	face := a.Face
	l := Look{Title: Line(face.Title, 100), Sign: face.Sign, Outline: a.Content.Outline, Private: face.Private()}
	if face.Short {
		text := face.Text
		if demandsSignIn.MatchString(text) { // a wall may keep the page's heading
			lines := slices.Collect(strings.Lines(text))
			text = strings.Join(slices.DeleteFunc(lines, func(line string) bool {
				return strings.Contains(face.Title, strings.TrimSpace(line))
			}), "")
		}
		l.Exact, l.Loose = checksum(withoutIDs(text, false)), checksum(withoutIDs(text, true))
	}
	l.Target = TargetOf(face.URL)
	return l
}

// TargetOf returns the [Look.Target] of a redirect that ends at a URL.
func TargetOf(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return Line(url, 300)
}
