package structure

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// placeholder matches what programs call a document until someone names it.
	placeholder = regexp.MustCompile(`(?i)^(|(untitled|unbenanntes|new|neues?) ?(document|dokument|page|seite)?|no title|title|ohne titel|unbenannt|` +
		`(react|vue|vite|angular|create next) app|document|dokument|index|default|slide|folie|sheet|tabelle|(powerpoint.)?pr.sentation)[ -]?\d*$`)
	// machineName matches the name of a file, or a wiki's id of a page.
	machineName = regexp.MustCompile(`(?i:\.(html?|php|aspx?|docx?|odt|pdf|pptx?|xlsx?|md|txt))$|^[\p{Ll}\d_.-]+(:[\p{Ll}\d_.-]+)+$|^[\p{Ll}\d:_/.-]+ \[.*\]$`)
)

// BetterTitle returns the page's heading if its title is a poor one, or else "".
// A heading that has words which no snippet may show is not taken.
func (p *Page) BetterTitle(title string, noSnippet []Span) string {
	words := p.mainHeading()
	heading := words.of(p.Text)
	isQuiet := slices.ContainsFunc(noSnippet, func(s Span) bool { return s.Start < words.End && words.Start < s.End })
	if isQuiet || heading == title || placeholder.MatchString(heading) {
		return ""
	}
	if placeholder.MatchString(title) || machineName.MatchString(title) || p.namesTheSite(title, heading) {
		return heading
	}
	return ""
}

// mainHeading returns the first h1 of a page's own, or else an h2 that opens it.
// It is empty if there is none, or it is too long for a title.
func (p *Page) mainHeading() Span {
	const maxBytes = 200
	i := slices.IndexFunc(p.Sections, func(s Section) bool { return s.Level == 1 && s.HeadingEnd > s.Start })
	if i < 0 && len(p.Sections) > 0 && p.Sections[0].Level == 2 && p.OwnBefore(p.Sections[0].Start) < MinOwnBytes {
		i = 0
	}
	if i < 0 || p.Sections[i].Page > 1 || p.Sections[i].HeadingEnd-p.Sections[i].Start > maxBytes {
		return Span{}
	}
	return Span{p.Sections[i].Start, p.Sections[i].HeadingEnd}
}

// namesTheSite reports whether a title is only what the template begins with,
// and so is likely to be the same on every page.
func (p *Page) namesTheSite(title, heading string) bool {
	if len(p.Template) == 0 || p.Template[0].Start > 0 || strings.Contains(title, heading) {
		return false
	}
	lines := strings.SplitN(p.Text[:p.Template[0].End], "\n", 3)
	return slices.Contains(lines[:min(len(lines), 2)], title)
}
