package extract

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spinne/spinne/extract/internal/dom"
	"github.com/spinne/spinne/extract/internal/structure"
	"github.com/spinne/spinne/internal/weburl"
)

// A Tree is a parsed page, without the parts that its settings drop and the
// words that googleoff comments keep from the index. It has at most about a
// million nodes and 512 levels. PDF and Office files become trees too, in which
// the element that holds a page or slide has its number in the attribute
// data-spinne-page.
type Tree struct {
	Root *html.Node
	// BaseURL is what relative links are resolved against. It may be empty.
	BaseURL string
}

// A Pruner finds the main content of pages. Its methods are called concurrently.
type Pruner interface {
	// Prune removes the rest from the tree. Where it cannot tell, it leaves the
	// tree as it is. It returns soon after ctx is done.
	Prune(ctx context.Context, tree *Tree) error
	// Revision changes when the same tree would give another result.
	Revision() string
}

// A Renderer makes Markdown and chunks. Its methods are called concurrently.
type Renderer interface {
	// Render may change the tree. It returns soon after ctx is done.
	Render(ctx context.Context, tree *Tree) (markdown string, chunks []Chunk, err error)
	// Revision changes when the same tree would give another result.
	Revision() string
}

// refine changes res, which holds the whole page, as the settings say.
func (p *plan) refine(ctx context.Context, url string, src []byte, d dialect, res *Result) error {
	doc, err := parse(ctx, src, d)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && p.needsTree(url):
		return fmt.Errorf("cannot apply XPaths to the page: %w", err)
	case err != nil:
		res.warn("the page is taken as a whole, without its structure: %v", err)
		return p.renderText(ctx, res.Text, "\n", res)
	}
	if p.dropEmpty != nil {
		dropEmpty(doc, p.dropEmpty)
	}
	tree := &Tree{Root: doc, BaseURL: url}
	if base, err := weburl.Resolve(url, res.Base); err == nil {
		tree.BaseURL = base
	}
	page := selection[*html.Node]{
		root: htmlquery.CreateXPathNavigator(doc),
		node: func(n xpath.NodeNavigator) *html.Node { return n.(*htmlquery.NodeNavigator).Current() },
		text: dom.Text,
	}
	drop, content, err := page.apply(ctx, p, url, tree.BaseURL, res)
	if err != nil {
		return err
	}
	for _, n := range drop {
		dom.Remove(n)
	}
	if len(content) > 0 {
		dom.Keep(doc, content)
	}
	chosen := len(content) > 0
	if p.DropTemplate && !chosen {
		dropTemplate(doc, d.software)
	}
	if p.Article != nil {
		if err := p.Article.Prune(ctx, tree); err != nil {
			return fmt.Errorf("finding the main content: %w", err)
		}
	}
	l := layout{nfkd: p.NFKD, noLabels: p.Article != nil} // like captions, they are not the article
	l.finder.Rules, l.finder.NoTemplate = d.software.rules(), chosen || p.DropTemplate
	l.tree(tree.Root)
	l.fill(res)
	return p.render(ctx, tree, res)
}

// dropEmpty works upwards, so an element that held only empty ones goes too.
func dropEmpty(n *html.Node, tags *regexp.Regexp) {
	empty, blank := true, ""
	for _, child := range slices.Collect(n.ChildNodes()) {
		dropEmpty(child, tags)
	}
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			blank = cmp.Or(blank, child.Data)
		}
		if child.Type == html.ElementNode || child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			empty = false
		}
	}
	switch {
	case !empty || n.Type != html.ElementNode || dom.IsVoid(n.DataAtom) || !tags.MatchString(n.Data):
	case blank == "" && dom.DisplayOfNode(n) == dom.Inline:
		n.Parent.RemoveChild(n)
	default:
		dom.Remove(n)
	}
}

func (p *plan) render(ctx context.Context, tree *Tree, res *Result) (err error) {
	if p.Markdown == nil {
		return nil
	}
	if res.Markdown, res.Chunks, err = p.Markdown.Render(ctx, tree); err != nil {
		return fmt.Errorf("making Markdown: %w", err)
	}
	return nil
}

// renderText renders a text that has no structure but paragraphs, which end at sep.
func (p *plan) renderText(ctx context.Context, text, sep string, res *Result) error {
	if p.Markdown == nil {
		return nil
	}
	body := dom.Element(atom.Body)
	// The last part takes the rest.
	for _, paragraph := range strings.SplitN(text, sep, maxNodes/4) {
		body.AppendChild(dom.Element(atom.P, dom.TextNode(paragraph)))
	}
	return p.render(ctx, &Tree{Root: body}, res)
}

// dropTemplate removes from a tree the nodes whose text is all template.
func dropTemplate(root *html.Node, software *Software) {
	type place struct {
		node  *html.Node
		words structure.Span
	}
	var places []place
	var l layout
	l.finder.Rules = software.rules()
	l.visited = func(n *html.Node, words structure.Span) { places = append(places, place{n, words}) }
	l.tree(root)
	page := l.finder.Finish(&l.text)
	for _, p := range places {
		if p.words.End > p.words.Start && page.InTemplate(p.words) {
			dom.Remove(p.node)
		}
	}
}
