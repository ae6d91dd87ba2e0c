package dom

import (
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"
)

// maxFragmentBytes bounds what every chunk and hit of a section repeats.
const maxFragmentBytes = 512

// LevelOf returns 1 to 6 for h1 to h6, and 0 for any other tag.
func LevelOf(tag atom.Atom) int {
	switch tag {
	case atom.H1:
		return 1
	case atom.H2:
		return 2
	case atom.H3:
		return 3
	case atom.H4:
		return 4
	case atom.H5:
		return 5
	case atom.H6:
		return 6
	}
	return 0
}

// Fragment returns what leads to an id when put after "#", or "" if it is too long.
func Fragment(id string) string {
	if len(id) > maxFragmentBytes {
		return ""
	}
	return (&url.URL{Fragment: id}).EscapedFragment()
}

// IsCallout recognises a box whose heading, such as "Note", begins no section.
func IsCallout(classes, role string) bool {
	for class := range strings.FieldsSeq(classes) {
		switch class {
		case "note", "tip", "warning", "caution", "important", "admonition":
			return true
		}
	}
	return role == "note"
}

// IsPermalinkSign reports whether text is what a heading's link to itself shows.
func IsPermalinkSign(text string) bool {
	sign := strings.TrimSpace(text)
	return sign == "¶" || sign == "#" || sign == "§" || sign == "🔗"
}
