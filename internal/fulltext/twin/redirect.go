package twin

import (
	"cmp"
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// RedirectName returns the name under which a page shows its canonical, as a wiki's
// redirect does: its URL and its text have it, and the canonical URL has another.
func RedirectName(address, canonical, text string) string {
	if canonical == "" {
		return ""
	}
	name, target := nameIn(address), nameIn(canonical)
	if name == "" || target == "" || name == target || !hasWords(text, name) {
		return ""
	}
	return name
}

// nameIn returns what a URL calls its page: /wiki/Time_off and ?title=Time_off are "Time off".
func nameIn(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	name := cmp.Or(u.Query().Get("title"), path.Base(u.Path))
	return strings.Trim(strings.ReplaceAll(name, "_", " "), " ./")
}

// hasWords reports whether a text has words as they are, and not just inside longer ones.
func hasWords(text, words string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], words)
		if at < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+at])
		from += at + len(words)
		after, _ := utf8.DecodeRuneInString(text[from:])
		if !inWord(before) && !inWord(after) {
			return true
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// RedirectNotice returns the bounds of the short note in brackets that ends with a [RedirectName],
// such as "(Redirected from Time off)". It is empty if there is none.
func RedirectNotice(name, text string) (start, end int) {
	const reach = 80
	at := strings.Index(text, name+")")
	if name == "" || at < 0 {
		return 0, 0
	}
	from := max(0, at-reach)
	open := strings.LastIndexAny(text[from:at], "()\n")
	if open < 0 || text[from+open] != '(' {
		return 0, 0
	}
	return from + open, at + len(name) + 1
}
