package scope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spinne/spinne/crawler/internal/folder"
	"github.com/spinne/spinne/internal/weburl"
)

// Traps are the limits past which a URL is taken to be generated without end.
type Traps struct {
	Bytes    int
	Segments int
	// Repeats is how often a run of segments must stand in a row to be a trap.
	Repeats int
}

func (t Traps) check(url string) string {
	if len(url) > t.Bytes {
		return fmt.Sprintf("the URL is longer than the limit of %d bytes", t.Bytes)
	}
	if folder.IsURL(url) { // a folder has an end
		return ""
	}
	path := strings.TrimSuffix(strings.TrimPrefix(weburl.Path(url), "/"), "/")
	count := strings.Count(path, "/") + 1
	if count > t.Segments {
		return fmt.Sprintf("the path has more than the limit of %d segments", t.Segments)
	}
	if count < t.Repeats {
		return ""
	}
	segments := strings.Split(path, "/")
	for length := 1; length*t.Repeats <= count; length++ {
		for start := 0; start+length*t.Repeats <= count; start++ {
			window := segments[start : start+length*t.Repeats]
			if slices.Equal(window[length:], window[:len(window)-length]) {
				return fmt.Sprintf("the path repeats %q %d times", strings.Join(window[:length], "/"), t.Repeats)
			}
		}
	}
	return ""
}
