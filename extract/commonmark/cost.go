package commonmark

import (
	"bytes"
	"errors"

	"github.com/yuin/goldmark/ast"
)

// errTooCostly says that a text would take far more time or memory than its size.
var errTooCostly = errors.New("it has too many marks in one place")

// isAffordable estimates the parser's steps. They grow with the square of the
// marks in a paragraph, of the depth of a line, and of the footnotes; and a table
// gets as many cells in every row as in its widest.
func isAffordable(text []byte) bool {
	const maxSteps = 1e9
	square := func(n int) float64 { return float64(n) * float64(n) }
	steps, addedCells := square(bytes.Count(text, []byte("[^"))), 0
	marks, columns := 0, 0
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		rest := bytes.TrimLeft(line, ">-+*:.) \t0123456789")
		steps += 10 * square(len(line)-len(rest))
		if len(line) == 0 {
			columns = 0
		}
		if len(line) == 0 || line[0] == '|' || bytes.HasPrefix(line, []byte("- ")) || bytes.HasPrefix(line, []byte("* ")) {
			steps += square(marks)
			marks = 0
		}
		bars := bytes.Count(line, []byte("|"))
		columns = max(columns, bars)
		addedCells += columns - bars
		for _, c := range line {
			if c == '*' || c == '_' || c == '~' || c == '[' {
				marks++
			}
		}
	}
	return steps+square(marks) <= maxSteps && addedCells <= 100_000+len(text)/4
}

// linkBytes returns how much the links of a tree take when written out. Many may
// refer to one long definition.
func linkBytes(root ast.Node) (sum int) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if link, ok := n.(*ast.Link); ok && entering {
			sum += len(link.Destination) + len(link.Title)
		}
		if image, ok := n.(*ast.Image); ok && entering {
			sum += len(image.Destination) + len(image.Title)
		}
		return ast.WalkContinue, nil
	})
	return sum
}
