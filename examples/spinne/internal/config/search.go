package config

import (
	"fmt"
	"slices"
	"strings"
)

// Search is the settings of every search.
type Search struct {
	Synonyms [][]string `json:"synonyms"`
}

func (s Search) check(blame blame) {
	for i, group := range s.Synonyms {
		hasBlank := slices.ContainsFunc(group, func(word string) bool { return strings.TrimSpace(word) == "" })
		if len(group) < 2 || hasBlank {
			blame(fmt.Sprintf("search.synonyms[%d]", i), "a group takes two or more words or phrases; write the list like [[vacation, holiday], [car, company vehicle]]")
		}
	}
}
