package page

import (
	"encoding/binary"
	"iter"
	"regexp"
	"strings"
)

// A Link is a URL in normal form, or a [BadLink].
type Link struct {
	URL      string
	NoFollow bool
}

// Links is the stored form of a page's links. Each is a varint with the length
// of the prefix that it shares with the one before, a varint with twice the
// length of the rest plus one for nofollow, and the rest.
type Links string

// PackLinks returns the stored form of links.
func PackLinks(links []Link) Links {
	var out []byte
	previous := ""
	for _, l := range links {
		shared := 0
		for shared < len(previous) && shared < len(l.URL) && previous[shared] == l.URL[shared] {
			shared++
		}
		rest := uint64(len(l.URL)-shared) << 1
		if l.NoFollow {
			rest++
		}
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(shared)), rest)
		out = append(out, l.URL[shared:]...)
		previous = l.URL
	}
	return Links(out)
}

// All yields the links in order.
func (l Links) All() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		previous := ""
		for data := []byte(l); len(data) > 0; {
			shared, n := binary.Uvarint(data)
			if n <= 0 || shared > uint64(len(previous)) {
				return
			}
			rest, m := binary.Uvarint(data[n:])
			if m <= 0 || rest>>1 > uint64(len(data)-n-m) {
				return
			}
			data = data[n+m:]
			previous, data = previous[:shared]+string(data[:rest>>1]), data[rest>>1:]
			if !yield(Link{previous, rest&1 == 1}) {
				return
			}
		}
	}
}

// Shared returns the links that both have, and that neither marks nofollow.
func (l Links) Shared(other Links) (shared []Link) {
	has := map[Link]bool{}
	for link := range other.All() {
		has[link] = true
	}
	for link := range l.All() {
		if has[link] && !link.NoFollow {
			shared = append(shared, link)
		}
	}
	return shared
}

const robotsPrefix = "robots:"

// RobotsKey returns the key of the record that has an origin's last robots.txt in the
// place of its links. It stands for no URL, and has no outcome.
func RobotsKey(origin string) string { return robotsPrefix + origin }

// IsRobotsKey reports whether key is a [RobotsKey].
func IsRobotsKey(key string) bool { return strings.HasPrefix(key, robotsPrefix) }

const badPrefix = "bad:"

var userinfo = regexp.MustCompile(`^([^/?#]*[/\\]{2,})[^/?#]*@`)

// BadLink returns the key under which a reference that does not parse is
// recorded: short, on one line, and without a password.
func BadLink(ref string) string {
	ref = userinfo.ReplaceAllString(strings.TrimSpace(ref), "$1")
	return badPrefix + Line(ref, 200)
}

// IsBadURL reports whether key is a [BadLink].
func IsBadURL(key string) bool { return strings.HasPrefix(key, badPrefix) }

// Shown returns a URL or a [BadLink] as people know it.
func Shown(url string) string { return strings.TrimPrefix(url, badPrefix) }

// Bounded returns a URL that is over the limit in a form that still is, but by
// a few bytes only.
func Bounded(url string, limit int) string {
	if len(url) <= limit+32 {
		return url
	}
	return url[:limit] + "~" + strings.NewReplacer("+", "-", "/", "_").Replace(Hash([]byte(url[:min(len(url), 2*limit)])))
}

// Line makes crawled text fit for a message: valid, without control characters,
// and cut after about limit bytes.
func Line(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || 0x7f <= r && r <= 0x9f {
			return ' '
		}
		return r
	}, text)
}
