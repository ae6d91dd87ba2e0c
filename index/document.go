package index

import (
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/index/field"
)

// A Document is one page or file as an index holds it. Source and Key together
// identify it.
type Document struct {
	Source string
	// Key is the page's normalised URL.
	Key string
	// Version orders the writes to one document.
	Version int64

	// URL is the address that readers are sent to.
	URL   string
	Title string
	Text  string
	// NoSnippet lists parts of Text, in order, that can be searched but are
	// never shown in a snippet.
	NoSnippet []Span
	// Sections divide Text, in the order of their starts. A section runs to the
	// start of the next; text before the first has none. Searches ignore those
	// that do not fit Text.
	Sections []Section
	// Template lists the parts of Text, in order, that a site puts around its pages,
	// such as menus. Their words can be found, but rank no document and make no
	// snippet while its own text can. Searches ignore spans that do not fit Text.
	Template []Span
	// Listing says that the page is there to lead to others, as that of a tag is.
	// It ranks below them.
	Listing bool
	// Canonical is the other URL that the page names as its canonical, if any.
	// It makes twins of pages whose content is nearly the same.
	Canonical string
	// Language is a BCP 47 tag such as "de" or "en-GB", or empty if unknown.
	Language  string
	MediaType string
	Modified  time.Time
	// Truncated says that the page was longer than the size limit.
	Truncated bool
	Fields    field.List

	// Markdown and Chunks are for retrieval by language models. They are
	// stored, not searched, and empty unless the extractor makes them.
	Markdown string
	Chunks   []Chunk

	// ACL says who may read the document. The zero ACL admits nobody.
	ACL acl.ACL
}

// A Span is the bytes [Start, End) of a text.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Section is a part of a document's text that a hit can lead to: what follows a
// heading or a defined term, or a page or slide.
type Section struct {
	// Start is the byte offset in the text at which the section and its heading begin.
	Start int `json:"start"`
	// HeadingEnd is the offset at which the heading ends, or Start if there is none.
	HeadingEnd int `json:"heading_end"`
	// Level is 1 to 6 for h1 to h6, 7 and more for a dt by its nesting, and 0 for
	// a page. A section lies inside the last one of a lower level; a page goes on
	// under the headings before it.
	Level int `json:"level,omitempty"`
	// Fragment leads to the section when put after "#" in the document's URL.
	Fragment string `json:"fragment,omitempty"`
	// Page is the page or slide, from 1; 0 if none.
	Page int `json:"page,omitempty"`
}

// A Chunk is a part of a document that is small enough to embed.
type Chunk struct {
	// ID is unique in its document, and stays the same while Text does.
	ID   string `json:"id"`
	Text string `json:"text"`
	// Headings is the path of headings above the chunk, outermost first.
	Headings []string `json:"headings,omitempty"`
	// Fragment leads to the chunk when put after "#" in the document's URL.
	Fragment string `json:"fragment,omitempty"`
	// Page is the page or slide on which the chunk starts, from 1; 0 if none.
	Page int `json:"page,omitempty"`
}

// A Ref names one version of a document.
type Ref struct {
	Source  string
	Key     string
	Version int64
}

// Ref returns the reference to d.
func (d *Document) Ref() Ref { return Ref{Source: d.Source, Key: d.Key, Version: d.Version} }

// Hit is for back ends. It returns the hit for d, without a snippet or score.
func (d *Document) Hit() Hit {
	return Hit{
		Source: d.Source, Key: d.Key, URL: d.URL, Title: d.Title, Language: d.Language,
		MediaType: d.MediaType, Modified: d.Modified, Fields: d.Fields.Clone(),
	}
}
