package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/article"
	"github.com/spinne/spinne/extract/commonmark"
	"github.com/spinne/spinne/extract/csv"
	"github.com/spinne/spinne/extract/email"
	"github.com/spinne/spinne/extract/epub"
	"github.com/spinne/spinne/extract/markdown"
	"github.com/spinne/spinne/extract/office"
	"github.com/spinne/spinne/extract/pdf"
	"github.com/spinne/spinne/index/field"
)

type extraction struct {
	Page
	ByURL []pageByURL `json:"by_url"`

	PDF                 *bool   `json:"pdf"`
	PDFConcurrency      int     `json:"pdf_concurrency" is:"positive"`
	PDFMemoryMiB        float64 `json:"pdf_memory_mib" is:"positive"`
	PDFCache            string  `json:"pdf_cache" is:"file"`
	Office              *bool   `json:"office"`
	OfficeMaxMembers    int     `json:"office_max_members" is:"positive"`
	OfficeMaxUnpackedMB float64 `json:"office_max_unpacked_mb" is:"positive"`

	MarkdownFiles *bool `json:"markdown_files"`
	CSV           *bool `json:"csv"`
	EPUB          *bool `json:"epub"`
	Email         *bool `json:"email"`
}

type pageByURL struct {
	Pattern string `json:"pattern" is:"required"`
	Page
}

// Page is the keys that say what to take from a page. Nil is unset.
type Page struct {
	Title     *string     `json:"title"`
	Content   *string     `json:"content"`
	Drop      []string    `json:"drop"`
	Fields    []fieldRule `json:"fields"`
	Template  string      `json:"template" is:"one-of=mark drop"`
	DropEmpty *string     `json:"drop_empty"`
	Article   *bool       `json:"article"`
	GoogleOff *bool       `json:"googleoff"`
	CDATA     *bool       `json:"cdata"`
	NFKD      *bool       `json:"nfkd"`

	Markdown     *bool `json:"markdown"`
	Chunks       *bool `json:"chunks"`
	ChunkSize    *int  `json:"chunk_size" is:"positive"`
	ChunkOverlap *int  `json:"chunk_overlap"`
}

type fieldRule struct {
	Name       string     `json:"name" is:"required"`
	XPath      string     `json:"xpath" is:"required"`
	URLPattern string     `json:"url_pattern"`
	Type       field.Type `json:"type" is:"one-of=string url number date"`
	Layout     string     `json:"layout"`
	Language   string     `json:"language" is:"one-of=de en"`
	Facet      bool       `json:"facet"`
}

// UseArticle turns article mode on for all of the source's pages.
func (s *Source) UseArticle() {
	s.Extract.Article = new(true)
	for i := range s.Extract.ByURL {
		s.Extract.ByURL[i].Article = nil
	}
}

// over fills the keys that p leaves unset from base.
func (p Page) over(base Page) Page {
	if p.Drop == nil {
		p.Drop = base.Drop
	}
	if p.Fields == nil {
		p.Fields = base.Fields
	}
	p.Title, p.Content = cmp.Or(p.Title, base.Title), cmp.Or(p.Content, base.Content)
	p.Template = cmp.Or(p.Template, base.Template)
	p.DropEmpty, p.Article = cmp.Or(p.DropEmpty, base.DropEmpty), cmp.Or(p.Article, base.Article)
	p.GoogleOff, p.CDATA, p.NFKD = cmp.Or(p.GoogleOff, base.GoogleOff), cmp.Or(p.CDATA, base.CDATA), cmp.Or(p.NFKD, base.NFKD)
	p.Markdown, p.Chunks = cmp.Or(p.Markdown, base.Markdown), cmp.Or(p.Chunks, base.Chunks)
	p.ChunkSize, p.ChunkOverlap = cmp.Or(p.ChunkSize, base.ChunkSize), cmp.Or(p.ChunkOverlap, base.ChunkOverlap)
	return p
}

func text(setting *string) string { return *cmp.Or(setting, new("")) }

// settings blames mistakes in the chunk keys on the section at key.
func (p Page) settings(key string, blame blame) extract.Settings {
	s := extract.Settings{
		Title: text(p.Title), Content: text(p.Content), Drop: p.Drop, DropEmpty: text(p.DropEmpty),
		DropTemplate: p.Template == "drop", CDATA: isOn(p.CDATA), NFKD: isOn(p.NFKD), IgnoreGoogleOff: isOff(p.GoogleOff),
	}
	for _, rule := range p.Fields {
		s.Fields = append(s.Fields, extract.FieldRule(rule))
	}
	if isOn(p.Article) {
		s.Article = article.New()
	}
	if !isOn(p.Markdown) {
		if p.Markdown == nil && (isOn(p.Chunks) || p.ChunkSize != nil || p.ChunkOverlap != nil) {
			blame(key+".markdown", "chunks are cut from Markdown; add markdown: true")
		}
		return s
	}
	var options []markdown.Option
	if isOff(p.Chunks) {
		options = append(options, markdown.WithoutChunks())
	}
	if p.ChunkSize != nil {
		options = append(options, markdown.WithChunkSize(*p.ChunkSize))
	}
	if p.ChunkOverlap != nil {
		options = append(options, markdown.WithOverlap(*p.ChunkOverlap))
	}
	if renderer, err := markdown.New(options...); err != nil {
		blame.all(key+".chunk_overlap", err)
	} else {
		s.Markdown = renderer
	}
	return s
}

// subject is what package extract and its adapters put before a message, and a
// key says better.
var subject = regexp.MustCompile("^(?:extract|markdown|pdf|office): (?:(?:title|content|drop|drop empty|field \".*?\"|settings for `.*?`): )?")

func (b blame) all(key string, err error) {
	for _, err := range leaves(err) {
		b(key, subject.ReplaceAllString(err.Error(), ""))
	}
}

// check gives each expression to the library alone, so that a mistake has its key.
func (p Page) check(key string, blame blame) {
	try := func(part string, s extract.Settings) {
		_, err := extract.New(extract.WithSettings(s))
		blame.all(key+"."+part, err)
	}
	try("title", extract.Settings{Title: text(p.Title)})
	try("content", extract.Settings{Content: text(p.Content)})
	try("drop_empty", extract.Settings{DropEmpty: text(p.DropEmpty)})
	for i, expr := range p.Drop {
		try(fmt.Sprintf("drop[%d]", i), extract.Settings{Drop: []string{expr}})
	}
	for i, rule := range p.Fields {
		try(fmt.Sprintf("fields[%d]", i), extract.Settings{Fields: []extract.FieldRule{extract.FieldRule(rule)}})
	}
}

// extractor returns one that is complete only if nothing was blamed. pdfs may be nil.
func (e extraction) extractor(mistake blame) (all extract.Extractor, pdfs *pdf.Extractor) {
	blamed := false
	blame := blame(func(key, message string) {
		blamed = true
		mistake(key, message)
	})
	e.check("extract", blame)
	general := e.settings("extract", blame)
	options := []extract.Option{extract.WithSettings(general)}
	for i, special := range e.ByURL {
		key := fmt.Sprintf("extract.by_url[%d]", i)
		special.check(key, blame)
		_, err := extract.New(extract.WithSettingsFor(special.Pattern, extract.Settings{}))
		blame.all(key+".pattern", err)
		options = append(options, extract.WithSettingsFor(special.Pattern, special.over(e.Page).settings(key, blame)))
	}
	pages, err := extract.New(options...)
	if !blamed {
		blame.all("extract", err)
	}
	parts := []extract.Extractor{cmp.Or(pages, extract.Default())}
	if !isOff(e.Office) {
		documents, err := office.New(e.officeOptions(general.Markdown)...)
		if blame.all("extract.office", err); err == nil {
			parts = append(parts, documents)
		}
	}
	if !isOff(e.PDF) {
		pdfs, err = pdf.New(e.pdfOptions(general.Markdown, blame)...)
		if blame.all("extract.pdf", err); err == nil {
			parts = append(parts, pdfs)
		}
	}
	return e.withTextFormats(parts, general.Markdown), pdfs
}

// withTextFormats joins parts and the formats that have no settings of their own.
func (e extraction) withTextFormats(parts []extract.Extractor, renderer extract.Renderer) extract.Extractor {
	if !isOff(e.MarkdownFiles) {
		parts = append(parts, commonmark.New(commonmark.Config{Markdown: renderer}))
	}
	if !isOff(e.CSV) {
		parts = append(parts, csv.New(csv.Config{Markdown: renderer}))
	}
	if !isOff(e.EPUB) {
		parts = append(parts, epub.New(epub.Config{Markdown: renderer}))
	}
	if !isOff(e.Email) {
		parts = append(parts, email.New(email.Config{Markdown: renderer, Attachments: extract.Combine(parts...)}))
	}
	return extract.Combine(parts...)
}

func (e extraction) officeOptions(renderer extract.Renderer) []office.Option {
	options := []office.Option{office.WithMarkdown(renderer)}
	if e.OfficeMaxMembers > 0 {
		options = append(options, office.WithMaxMembers(e.OfficeMaxMembers))
	}
	if e.OfficeMaxUnpackedMB > 0 {
		options = append(options, office.WithMaxUnpacked(toBytes(e.OfficeMaxUnpackedMB, megabyte)))
	}
	return options
}

func (e extraction) pdfOptions(renderer extract.Renderer, blame blame) []pdf.Option {
	options := []pdf.Option{pdf.WithMarkdown(renderer)}
	add := func(key string, option pdf.Option) {
		if trial, err := pdf.New(option); err != nil {
			blame.all(key, err)
		} else {
			trial.Close()
			options = append(options, option)
		}
	}
	if e.PDFConcurrency > 0 {
		add("extract.pdf_concurrency", pdf.WithConcurrency(e.PDFConcurrency))
	}
	if e.PDFMemoryMiB > 0 {
		add("extract.pdf_memory_mib", pdf.WithMaxMemory(toBytes(e.PDFMemoryMiB, mebibyte)))
	}
	if e.PDFCache != "" {
		add("extract.pdf_cache", pdf.WithCacheDir(e.PDFCache))
	} else if cache, err := os.UserCacheDir(); err == nil {
		add("extract.pdf_cache", pdf.WithCacheDir(filepath.Join(cache, "spinne", "pdf")))
	}
	return options
}
