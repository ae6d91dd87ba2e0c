package extract

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/spinne/spinne/extract/internal/mediatype"
	"github.com/spinne/spinne/internal/textfile"
)

const (
	sniffLength = 4096
	zipMember   = "PK\x03\x04"
	zipType     = "application/zip"
	unknownType = "application/octet-stream"
	// oleHeader begins the files of Office 97-2003.
	oleHeader = "\xD0\xCF\x11\xE0"
)

// Detect returns the media type to read a body as. declared is the server's
// type, in lower case and without parameters, or empty. head is the first 4 KiB
// of the body, or all of it.
//
// The server is trusted unless it says nothing, says application/octet-stream
// or the like, or is plainly wrong: a PDF or Office file served as text, or an
// HTML page served as one of those. Then the content decides, and after it the
// extension in url. What nothing identifies is application/octet-stream.
func Detect(declared, url string, head []byte) string {
	head = head[:min(len(head), sniffLength)]
	declared = registeredName(declared)
	if isPDF(declared, head) {
		return mediatype.PDF
	}
	if bytes.HasPrefix(head, []byte(zipMember)) {
		return detectZip(declared, url, head)
	}
	if bytes.HasPrefix(head, []byte(`{\rtf`)) && (saysNothingOrText(declared) || declared == mediatype.DOC) && declared != mediatype.Text {
		return mediatype.RTF
	}
	isOLE := bytes.HasPrefix(head, []byte(oleHeader))
	if !saysNothing(declared) && (!isOLE || !saysNothingOrText(declared)) {
		switch {
		case NeedsWholeBody(declared) && sniff(head) == mediatype.HTML:
			return mediatype.HTML
		case declared == mediatype.XLS && !isOLE && slices.Contains([]string{mediatype.CSV, mediatype.TSV}, typeByURL(url)):
			return typeByURL(url) // Windows gives them the type of the program that opens them
		}
		return declared
	}
	sniffed, named := sniff(head), typeByURL(url)
	switch {
	case named == "":
		return sniffed
	case named == mediatype.Markdown && sniffed == mediatype.HTML && !isWholePage(head):
		return named
	case len(head) == 0, sniffed == unknownType:
		return named
	case sniffed == mediatype.Text && !NeedsWholeBody(named), sniffed == mediatype.XML && !NeedsWholeBody(named):
		return named
	case sniffed == mediatype.HTML && (named == mediatype.XHTML || named == mediatype.XML):
		return named
	}
	return sniffed
}

// NeedsWholeBody reports whether the beginning of a file of this type is of no
// use without the rest, as for PDF and Office files.
func NeedsWholeBody(mediaType string) bool {
	switch mediaType {
	case mediatype.PDF, mediatype.EPUB, mediatype.DOC, mediatype.XLS, mediatype.PPT:
		return true
	}
	return slices.Contains(mediatype.Office(), mediaType)
}

// registeredName returns the type for which servers also have other names.
func registeredName(declared string) string {
	switch declared {
	case "text/x-markdown", "text/x-web-markdown":
		return mediatype.Markdown
	case "application/csv", "application/x-csv", "text/x-csv", "text/comma-separated-values", "text/x-comma-separated-values":
		return mediatype.CSV
	case "text/tsv":
		return mediatype.TSV
	case "text/rtf", "application/x-rtf":
		return mediatype.RTF
	}
	return declared
}

// isWholePage tells a page, such as a login's, from a text that begins with some HTML.
func isWholePage(head []byte) bool {
	head = bytes.ToLower(head)
	return bytes.Contains(head, []byte("<html")) || bytes.Contains(head, []byte("<!doctype"))
}

func saysNothing(declared string) bool {
	switch declared {
	case unknownType, "binary/octet-stream", "application/octetstream", "application/binary",
		"application/unknown", "unknown/unknown", "*/*", "application/download",
		"application/x-download", "application/force-download", "application/x-unknown":
		return true
	}
	return !strings.Contains(declared, "/")
}

// isPDF looks as far as PDF readers do: scripts that serve files often put a byte
// order mark, blank lines or a warning first. A page about PDF has no binary data.
func isPDF(declared string, head []byte) bool {
	at := bytes.Index(head[:min(len(head), 1024)], []byte("%PDF-"))
	return at >= 0 && (declared == mediatype.PDF || len(bytes.TrimLeft(head[:at], "\uFEFF \t\r\n")) == 0 ||
		!bytes.HasPrefix(head, []byte(zipMember)) && saysNothingOrText(declared) && bytes.ContainsAny(head[at:], "\x00\x01\x02\x03\x04"))
}

func saysNothingOrText(declared string) bool {
	return saysNothing(declared) || strings.HasPrefix(declared, "text/")
}

func sniff(head []byte) string {
	sniffed, _, _ := strings.Cut(http.DetectContentType(head), ";")
	wideText := sniffed == unknownType && textfile.IsWide(head)
	if !strings.HasPrefix(sniffed, "text/") && !wideText {
		return sniffed
	}
	text, _ := textfile.DecodePage(head, "", textfile.Plain)
	text = bytes.ToLower(bytes.TrimSpace(text))
	switch {
	case bytes.HasPrefix(text, []byte("<?xml")):
		if bytes.Contains(text, []byte("<html")) {
			return mediatype.HTML
		}
		return mediatype.XML
	case bytes.HasPrefix(text, []byte("<meta")), bytes.HasPrefix(text, []byte("<link")):
		return mediatype.HTML
	}
	sniffed, _, _ = strings.Cut(http.DetectContentType(text), ";")
	return sniffed
}

func detectZip(declared, url string, head []byte) string {
	found, openXML := officeType(head)
	if found != "" {
		return found
	}
	isOffice := func(t string) bool { return slices.Contains(mediatype.Office(), t) }
	wrong := saysNothingOrText(declared) || declared == mediatype.PDF
	switch named := typeByURL(url); {
	case isOffice(declared):
		return declared
	case isOffice(named), named == mediatype.EPUB:
		return named
	case wrong && openXML:
		// The parts that tell which kind lie further on; the reader looks there.
		return mediatype.DOCX
	case wrong:
		return zipType
	}
	return declared
}

// officeType reads the names of the first members of a zip file. openXML says
// that they are those of some Office Open XML file.
func officeType(head []byte) (mediaType string, openXML bool) {
	const nameOffset = 26 // in a local header, after its signature
	for _, member := range bytes.Split(head, []byte(zipMember))[1:] {
		if len(member) < nameOffset {
			continue
		}
		end := min(len(member), nameOffset+int(binary.LittleEndian.Uint16(member[22:])))
		switch name := string(member[nameOffset:end]); {
		case name == "mimetype":
			for _, t := range []string{mediatype.ODT, mediatype.ODS, mediatype.ODP, mediatype.EPUB} {
				if bytes.Contains(member[end:], []byte(t)) {
					return t, false
				}
			}
		case name == "[Content_Types].xml", name == "_rels/.rels", strings.HasPrefix(name, "docProps/"):
			openXML = true
		case path.Ext(name) != ".xml" && path.Ext(name) != ".rels":
		case strings.HasPrefix(name, "word/"):
			return mediatype.DOCX, true
		case strings.HasPrefix(name, "xl/"):
			return mediatype.XLSX, true
		case strings.HasPrefix(name, "ppt/"):
			return mediatype.PPTX, true
		}
	}
	return "", openXML
}

func typeByURL(url string) string {
	if i := strings.IndexAny(url, "?#;"); i >= 0 {
		url = url[:i]
	}
	if _, rest, ok := strings.Cut(url, "://"); ok {
		_, url, _ = strings.Cut(rest, "/")
	}
	return TypeByExtension(path.Ext(url))
}
