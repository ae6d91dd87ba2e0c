// Package hitlink says where in its document a hit lies.
package hitlink

import (
	"fmt"
	"strings"

	"github.com/spinne/spinne/index"
)

// URL leads to a hit's section. A URL that has a fragment already, the route of
// an application, cannot take another.
func URL(hit index.Hit) string {
	if hit.Fragment == "" || strings.Contains(hit.URL, "#") {
		return hit.URL
	}
	return hit.URL + "#" + hit.Fragment
}

// maxHeading is how many characters of a heading are shown. A signature can be long.
const maxHeading = 80

// Place names a hit's page or slide and its headings, but for one that only
// repeats the title. It may be empty.
func Place(hit index.Hit) string {
	var steps []string
	switch {
	case hit.Page > 0 && strings.Contains(hit.MediaType, "presentation"):
		steps = append(steps, fmt.Sprint("Slide ", hit.Page))
	case hit.Page > 0:
		steps = append(steps, fmt.Sprint("Page ", hit.Page))
	}
	for i, heading := range hit.Headings {
		heading = strings.Join(strings.Fields(heading), " ")
		if i == 0 && strings.HasPrefix(hit.Title, heading) {
			continue
		}
		if letters := []rune(heading); len(letters) > maxHeading {
			heading = string(letters[:maxHeading]) + "…"
		}
		steps = append(steps, heading)
	}
	return strings.Join(steps, " › ")
}
