package config

import (
	"fmt"
	"strings"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/software"
	"github.com/spinne/spinne/extract"
)

// software returns the entries that the key of that name chooses.
func (s *Source) software(blame blame) []crawler.Software {
	choice, names := strings.ToLower(strings.TrimSpace(s.Software)), []string{"auto", "none"}
	switch choice {
	case "", "auto":
		return software.Known()
	case "none":
		return nil
	case "apache", "nginx":
		choice = "autoindex"
	}
	for _, entry := range software.Known() {
		if entry.Name == choice {
			entry.Marks = nil // a skin may have hidden them
			return []crawler.Software{entry}
		}
		names = append(names, entry.Name)
	}
	blame("software", fmt.Sprintf("%q is not one of %s; other software needs no rules of its own", s.Software, strings.Join(names, ", ")))
	return nil
}

// PageSoftware returns what an extractor is to know of the source's software.
func (s *Source) PageSoftware() (known []extract.Software) {
	for _, entry := range s.software(func(_, _ string) {}) {
		known = append(known, entry.Software)
	}
	return known
}
