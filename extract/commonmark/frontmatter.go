package commonmark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/spinne/spinne/extract/internal/document"
)

const maxFrontMatter = 16 << 10

var frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)`)

// cutFrontMatter takes the YAML mapping from the start of a text. Anything else
// between two rules stays text, and prose under an unknown key moves to the end.
func cutFrontMatter(text []byte) (p document.Properties, rest []byte) {
	m := frontMatter.FindSubmatch(text[:min(len(text), maxFrontMatter)])
	if m == nil {
		return p, text
	}
	file, err := parser.ParseBytes(m[1], 0)
	if err != nil || len(file.Docs) != 1 {
		return p, text
	}
	mapping, ok := file.Docs[0].Body.(*ast.MappingNode)
	if !ok {
		return p, text
	}
	for _, entry := range mapping.Values {
		switch value := textOf(entry.Value); strings.ToLower(textOf(entry.Key)) {
		case "title":
			p.Title = value
		case "author", "authors":
			p.Author = value
		case "description", "summary":
			p.Description = value
		case "keywords", "tags", "categories":
			p.Keywords += value + ","
		case "lang", "language":
			p.Language = value
		case "date":
			p.Created = value
		case "lastmod", "updated":
			p.Modified = value
		default:
			if strings.Contains(strings.TrimSpace(value), " ") {
				rest = append(rest, "\n\n"+textOf(entry.Key)+": "+value...)
			}
		}
	}
	return p, slices.Concat(text[len(m[0]):], rest)
}

// textOf returns a value as it is written, and a list with commas.
func textOf(n ast.Node) string {
	switch n := n.(type) {
	case *ast.NullNode:
	case *ast.LiteralNode:
		return n.Value.Value
	case ast.ScalarNode:
		return n.GetToken().Value
	case *ast.SequenceNode:
		var items []string
		for _, item := range n.Values {
			items = append(items, textOf(item))
		}
		return strings.Join(items, ", ")
	}
	return ""
}
