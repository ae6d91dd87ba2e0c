package extract

import (
	"github.com/spinne/spinne/extract/internal/flow"
)

// maxLinkText ends the text of a link that is never closed.
const maxLinkText = 1024

// A linkList collects the links of a page in two buffers, so that all of them
// together cost three allocations.
type linkList struct {
	limit     int
	truncated bool
	open      bool // text belongs to the last link
	hrefs     []byte
	texts     flow.Builder
	ends      []linkEnd
}

// A linkEnd says where a link ends in the buffers. It begins where the one
// before it ends.
type linkEnd struct {
	href, text int
	noFollow   bool
}

func (l *linkList) add(href []byte, noFollow bool) (added bool) {
	l.open = false
	if l.limit > 0 && len(l.ends) == l.limit {
		l.truncated = true
		return false
	}
	l.hrefs = append(l.hrefs, trimSpace(href)...)
	l.ends = append(l.ends, linkEnd{len(l.hrefs), l.texts.Len(), noFollow})
	return true
}

// write adds to the text of the open link.
func (l *linkList) write(text []byte) {
	last, start := len(l.ends)-1, 0
	if last > 0 {
		start = l.ends[last-1].text
	}
	if l.texts.Len()-start > maxLinkText {
		l.open = false
		return
	}
	l.texts.Write(text)
	l.ends[last].text = l.texts.Len()
}

func (l *linkList) fill(res *Result) {
	res.LinksTruncated = l.truncated
	if len(l.ends) == 0 {
		return
	}
	hrefs, texts := string(l.hrefs), l.texts.String()
	res.Links = make([]Link, len(l.ends))
	var from linkEnd
	for i, to := range l.ends {
		text := texts[min(l.texts.Start(from.text), to.text):to.text]
		res.Links[i] = Link{Href: hrefs[from.href:to.href], Text: text, NoFollow: to.noFollow}
		from = to
	}
}

// trimSpace removes what a URL parser removes from both ends.
func trimSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}
