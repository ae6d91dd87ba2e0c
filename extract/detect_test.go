package extract_test

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
)

// archive returns a zip file whose members all hold content, uncompressed.
func archive(t *testing.T, content string, names ...string) string {
	var b strings.Builder
	z := zip.NewWriter(&b)
	for _, name := range names {
		w, err := z.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, content)
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestDetect(t *testing.T) {
	const octets, html, pdf = "application/octet-stream", "text/html", "application/pdf"
	docx, xlsx, ods := extract.TypeByExtension(".DOCX"), extract.TypeByExtension("xlsx"), extract.TypeByExtension("ods")
	for _, c := range []struct{ name, declared, url, head, want string }{
		{"trusted", "text/plain", "/a.html", "<html>", "text/plain"},
		{"trusted without markup", html, "/a.pdf", "Sorry", html},
		{"no type", "", "/", "\uFEFF\n<!doctype HTML>", html},
		{"UTF-16", octets, "/", "\xff\xfe<\x00p\x00>\x00", html},
		{"fragment", "", "/a.html?x=1.pdf", "just words", html},
		{"host is no file name", "", "https://example.zip", "words", "text/plain"},
		{"XML", octets, "/feed", `<?xml version="1.0"?><a/>`, "application/xml"},
		{"script", "", "/a.js", "let a", "text/javascript"},
		{"image", octets, "/a.html", "\x89PNG\r\n\x1a\n", "image/png"},
		{"unknown", "", "/a", "\x00\x01\x02", octets},
		{"PDF as HTML", html, "/get", "\r\n%PDF-1.7", pdf},
		{"PDF after a warning", pdf, "/get", "<br />\n<b>Notice</b>\n%PDF-1.7", pdf},
		{"PDF whose warning has set the type", html, "/get", "<br />\n<b>Notice</b>\n%PDF-1.7\nstream\nx\x9c\x01", pdf},
		{"PDF in an archive", octets, "/a", archive(t, "%PDF-1.7\n\x01", "a.pdf"), "application/zip"},
		{"page about PDF", html, "/", "<p>%PDF-1.7", html},
		{"login page as PDF", pdf, "/a.pdf", "<!DOCTYPE html>", html},
		{"damaged PDF", pdf, "/a", "junk", pdf},
		{"workbook as HTML", html, "/a", archive(t, "", "[Content_Types].xml", "xl/workbook.xml"), xlsx},
		{"workbook as text document", docx, "/a.docx", archive(t, "", "xl/workbook.xml"), xlsx},
		{"OpenDocument", "application/zip", "/a", archive(t, ods, "mimetype"), ods},
		{"parts out of sight", octets, "/a.xlsx", archive(t, strings.Repeat("x", 5000), "[Content_Types].xml", "xl/a.xml"), xlsx},
		{"plain zip as HTML", html, "/a", archive(t, "", "word/list.txt"), "application/zip"},
		{"book", octets, "/a", archive(t, "application/epub+zip", "mimetype"), "application/epub+zip"},
		{"Markdown that begins with HTML", octets, "/a.md", "<p align=center>", "text/markdown"},
		{"login page for Markdown", "", "/a.md", "<!DOCTYPE html>", html},
		{"old Word file as text", "text/plain", "/a.doc", "\xD0\xCF\x11\xE0\x00", "application/msword"},
		{"RTF as Word file", "application/msword", "/a.doc", `{\rtf1`, "application/rtf"},
		{"other zip", "application/epub+zip", "/a", archive(t, "application/epub+zip", "mimetype"), "application/epub+zip"},
	} {
		equal(t, c.name, extract.Detect(c.declared, c.url, []byte(c.head)), c.want)
	}
	equal(t, "unknown extension", extract.TypeByExtension(".php"), "")
	equal(t, "whole body", []bool{extract.NeedsWholeBody(pdf), extract.NeedsWholeBody(ods), extract.NeedsWholeBody(html)}, []bool{true, true, false})
}

type panicking extract.Info

func (p panicking) Info() extract.Info { return extract.Info(p) }

func (panicking) Extract(context.Context, *extract.Input) (*extract.Result, error) { panic("boom") }

func TestCombine(t *testing.T) {
	second := panicking{MediaTypes: []string{"text/html", "image/png"}, Revision: "1"}
	e := extract.Combine(extract.Default(), nil, second)
	equal(t, "types", e.Info().MediaTypes, append(extract.Default().Info().MediaTypes, "image/png"))
	equal(t, "the first wins", read(t, e, "text/html", "<p>a").Text, "a")
	if _, err := e.Extract(t.Context(), &extract.Input{MediaType: "image/png"}); err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("panic: got %v", err)
	}
	for _, e := range []extract.Extractor{e, extract.Default()} {
		if _, err := e.Extract(t.Context(), &extract.Input{MediaType: "video/mp4"}); !errors.Is(err, extract.ErrUnsupported) {
			t.Errorf("unsupported: got %v", err)
		}
	}
	second.Revision = "2"
	if e.Info().Revision == extract.Combine(extract.Default(), second).Info().Revision {
		t.Error("the revision does not follow those of the parts")
	}
}
