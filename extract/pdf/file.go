package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/internal/document"
)

const (
	maxPages = 100_000
	// Bookmarks can form a ring.
	maxBookmarks     = 10_000
	maxBookmarkDepth = 6
)

// hasHeader looks as far as PDF readers do.
func hasHeader(body []byte) bool {
	return bytes.Contains(body[:min(len(body), 1028)], []byte("%PDF"))
}

// A file is one PDF being read.
type file struct {
	ocr      extract.Extractor // or nil
	maxLinks int

	engine    pdfium.Pdfium
	form      references.FPDF_FORMHANDLE // empty if there is none
	doc       references.FPDF_DOCUMENT
	bookmarks int
	headings  map[int][]heading // by the index of their page

	properties document.Properties
	content    document.Builder
	unread     []int // the numbers of damaged pages
	links      []extract.Link
	linksCut   bool
}

func (f *file) read(ctx context.Context, engine pdfium.Pdfium, body []byte) error {
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &body})
	if err != nil {
		return reason(err)
	}
	f.engine, f.doc, f.headings = engine, opened.Document, map[int][]heading{}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.doc})
	if err != nil {
		return reason(err)
	}
	if count.PageCount > maxPages {
		return fmt.Errorf("the PDF has %d pages, more than the limit of %d", count.PageCount, maxPages)
	}
	f.properties = document.Properties{
		Title: f.property("Title"), Author: f.property("Author"),
		Description: f.property("Subject"), Keywords: f.property("Keywords"),
		Created: date(f.property("CreationDate")), Modified: date(f.property("ModDate")),
	}
	f.readBookmarks(nil, 1)
	f.openForm()
	defer f.closeForm()
	for i := 0; i < count.PageCount && !f.content.Full(); i++ {
		if err := f.readPage(ctx, i); err != nil {
			return fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	switch {
	case f.content.HasText():
		return nil
	case len(f.unread) > 0:
		return errors.New("the PDF is damaged: its pages cannot be read")
	}
	return ErrNoText
}

func (f *file) readPage(ctx context.Context, index int) error {
	// Loading a page by its index closes the one before.
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: f.doc, Index: index}}
	text, err := f.pageText(page)
	if err != nil && crashed(err) {
		return reason(err)
	}
	if err != nil {
		f.unread = append(f.unread, index+1)
		return nil
	}
	if f.ocr != nil && f.isScan(page, text) {
		recognized, err := f.recognize(ctx, page)
		if err != nil {
			return err
		}
		if len(recognized) > len(text) {
			text = recognized
		}
	}
	f.content.Page(index+1, fmt.Sprint("page=", index+1), func() {
		writePage(&f.content, text, f.headings[index])
		f.readAnnotations(page)
	})
	return nil
}

// pageText is GetPageText in one call of the engine, not one for each character.
func (f *file) pageText(page requests.Page) (string, error) {
	loaded, err := f.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := f.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	var text string
	if count.Count > 0 {
		got, err := f.engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: count.Count})
		if err != nil {
			return "", err
		}
		text = got.Text
	}
	if strings.ContainsFunc(text, isRightToLeft) {
		if text, err = f.readingOrder(loaded.TextPage, count.Count); err != nil {
			return "", err
		}
	}
	_, err = f.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return text, err
}

func reason(err error) error {
	switch {
	case errors.Is(err, pdferrors.ErrPassword):
		return ErrPassword
	case errors.Is(err, pdferrors.ErrSecurity):
		return errors.New("the PDF is encrypted in a way that is not supported")
	case crashed(err):
		// The rest is a stack trace of the engine.
		first, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("the PDF is damaged or needs more than the memory limit (%s)", first)
	}
	return fmt.Errorf("the PDF is damaged or cut off: %w", err)
}

func (f *file) property(tag string) string {
	text, err := f.engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.doc, Tag: tag})
	if err != nil {
		return ""
	}
	return text.Value
}

// ISO 32000-1, 7.9.4: everything after the year is optional.
var dateForm = regexp.MustCompile(`^(?:D:)?(\d{4}(?:\d\d){0,5})(?:Z.*|([+-]\d\d)'?(\d\d)?'?)?$`)

// date returns a PDF date in RFC 3339, and anything else as it is.
func date(text string) string {
	m := dateForm.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return text
	}
	d, zone := m[1]+"00000101000000"[len(m[1]):], "Z"
	if m[2] != "" {
		zone = m[2] + ":" + (m[3] + "00")[:2]
	}
	return fmt.Sprintf("%s-%s-%sT%s:%s:%s%s", d[:4], d[4:6], d[6:8], d[8:10], d[10:12], d[12:], zone)
}

// readBookmarks finds the headings. A file reads well without, so it gives up
// quietly.
func (f *file) readBookmarks(parent *references.FPDF_BOOKMARK, level int) {
	first, err := f.engine.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: f.doc, Bookmark: parent})
	if err != nil {
		return
	}
	for mark := first.Bookmark; mark != nil && f.bookmarks < maxBookmarks; {
		f.bookmarks++
		title, err := f.engine.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: *mark})
		if page := f.pageOf(*mark); err == nil && page >= 0 && len(title.Title) <= maxHeadingBytes {
			f.headings[page] = append(f.headings[page], heading{level, letters(title.Title)})
		}
		if level < maxBookmarkDepth {
			f.readBookmarks(mark, level+1)
		}
		next, err := f.engine.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: f.doc, Bookmark: *mark})
		if err != nil {
			return
		}
		mark = next.Bookmark
	}
}

// pageOf returns the index of the page that a bookmark leads to, or -1.
func (f *file) pageOf(mark references.FPDF_BOOKMARK) int {
	dest, err := f.engine.FPDFBookmark_GetDest(&requests.FPDFBookmark_GetDest{Document: f.doc, Bookmark: mark})
	if err != nil || dest.Dest == nil {
		return -1
	}
	page, err := f.engine.FPDFDest_GetDestPageIndex(&requests.FPDFDest_GetDestPageIndex{Document: f.doc, Dest: *dest.Dest})
	if err != nil {
		return -1
	}
	return page.Index
}
