// Package mediatype names the media types that the extractors read.
package mediatype

// The media types.
const (
	HTML    = "text/html"
	XHTML   = "application/xhtml+xml"
	Text    = "text/plain"
	XML     = "application/xml"
	TextXML = "text/xml"
	PDF     = "application/pdf"
	DOCX    = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	XLSX    = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	PPTX    = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
	ODT     = "application/vnd.oasis.opendocument.text"
	ODS     = "application/vnd.oasis.opendocument.spreadsheet"
	ODP     = "application/vnd.oasis.opendocument.presentation"

	Markdown = "text/markdown"
	CSV      = "text/csv"
	TSV      = "text/tab-separated-values"
	EPUB     = "application/epub+zip"
	Mail     = "message/rfc822"

	DOC = "application/msword"
	XLS = "application/vnd.ms-excel"
	PPT = "application/vnd.ms-powerpoint"
	RTF = "application/rtf"
)

// Office returns the types of office documents.
func Office() []string { return []string{DOCX, XLSX, PPTX, ODT, ODS, ODP} }
