package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spinne/spinne/extract/internal/dom"
)

// maxHeadingRunes bounds what every chunk repeats.
const maxHeadingRunes = 200

// A section is what lies between two headings, on one page. No chunk spans two.
type section struct {
	headings []string
	page     int
	blocks   []block
}

// A block is a paragraph, list, table or piece of code.
type block struct {
	text     string
	fragment string
	heading  bool
	// open and close make a piece of the block stand alone: they are the fences
	// of code, or the header of a table.
	open, close string
}

type heading struct {
	level          int
	text, fragment string
}

// sections groups the Markdown of parts. Headings with nothing below them go
// with the section that follows.
func sections(parts []part, texts []string) []section {
	var (
		all          []section
		current      section
		path         []heading
		pageFragment string
	)
	for i, p := range parts {
		hasBody := len(current.blocks) > 0 && !current.blocks[len(current.blocks)-1].heading
		if p.level > 0 && hasBody || p.page > 0 && len(current.blocks) > 0 {
			all, current.blocks = append(all, current), nil
		}
		fragment := dom.Fragment(p.fragment)
		if p.page > 0 {
			current.page, pageFragment = p.page, fragment
		}
		if p.level > 0 {
			path = slices.DeleteFunc(path, func(h heading) bool { return h.level >= p.level })
			if runes := []rune(p.heading); len(runes) > 0 {
				path = append(path, heading{p.level, string(runes[:min(len(runes), maxHeadingRunes)]), fragment})
			}
		}
		fragment, current.headings = cmp.Or(fragment, pageFragment), nil
		for _, h := range slices.Backward(path) {
			fragment = cmp.Or(fragment, h.fragment)
			current.headings = slices.Insert(current.headings, 0, h.text)
		}
		for j, b := range blocks(texts[i]) {
			b.fragment, b.heading = fragment, j == 0 && p.heading != ""
			current.blocks = append(current.blocks, b)
		}
	}
	return append(all, current)
}

// blocks cuts Markdown at the empty lines that are not in code.
func blocks(markdown string) []block {
	var all []block
	var start, end int
	var fence string
	add := func() {
		if text := strings.Trim(markdown[start:end], "\n"); strings.TrimSpace(text) != "" {
			all = append(all, newBlock(text))
		}
		start = end
	}
	for line := range strings.Lines(markdown) {
		end += len(line)
		switch line = strings.TrimRight(line, "\n"); {
		case fence != "":
			if line == fence {
				fence = ""
			}
		case line == "":
			add()
		default:
			fence = fenceOf(line)
		}
	}
	add()
	return all
}

// fenceOf returns the fence with which a line opens code, or "".
func fenceOf(line string) string {
	info := strings.TrimLeft(line, "`")
	if len(line)-len(info) < 3 || strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

func newBlock(text string) block {
	b := block{text: text}
	first, rest, _ := strings.Cut(text, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	if fence := fenceOf(first); fence != "" {
		b.open, b.close = first+"\n", "\n"+fence
	} else if strings.HasPrefix(first, "|") && second != "" && strings.Trim(second, "|-: ") == "" {
		b.open = first + "\n" + second + "\n"
	}
	return b
}
