package extract

import (
	"strings"

	"github.com/spinne/spinne/extract/internal/mediatype"
)

// TypeByExtension returns the media type for a file name extension, with or
// without its dot and in any case, or "" if it knows none. Unlike package mime
// it gives the same answer on every machine.
func TypeByExtension(ext string) string {
	return extensions[strings.ToLower(strings.TrimPrefix(ext, "."))]
}

var extensions = map[string]string{
	"html": mediatype.HTML, "htm": mediatype.HTML, "shtml": mediatype.HTML,
	"xhtml": mediatype.XHTML, "xht": mediatype.XHTML,
	"txt": mediatype.Text, "text": mediatype.Text,
	"xml": mediatype.XML, "pdf": mediatype.PDF,
	"docx": mediatype.DOCX, "xlsx": mediatype.XLSX, "pptx": mediatype.PPTX,
	"odt": mediatype.ODT, "ods": mediatype.ODS, "odp": mediatype.ODP,

	"md": mediatype.Markdown, "markdown": mediatype.Markdown, "csv": mediatype.CSV, "tsv": mediatype.TSV,
	"epub": mediatype.EPUB, "eml": mediatype.Mail,
	"doc": mediatype.DOC, "xls": mediatype.XLS, "ppt": mediatype.PPT, "rtf": mediatype.RTF,

	"ps": "application/postscript", "ics": "text/calendar",
	"css": "text/css", "js": "text/javascript", "mjs": "text/javascript",
	"json": "application/json", "wasm": "application/wasm",
	"rss": "application/rss+xml", "atom": "application/atom+xml",

	"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif",
	"webp": "image/webp", "avif": "image/avif", "svg": "image/svg+xml", "bmp": "image/bmp",
	"tif": "image/tiff", "tiff": "image/tiff", "ico": "image/vnd.microsoft.icon",
	"mp3": "audio/mpeg", "ogg": "audio/ogg", "wav": "audio/wav",
	"mp4": "video/mp4", "webm": "video/webm", "mov": "video/quicktime", "avi": "video/x-msvideo",
	"woff": "font/woff", "woff2": "font/woff2", "ttf": "font/ttf", "otf": "font/otf",

	"zip": zipType, "gz": "application/gzip", "tgz": "application/gzip", "tar": "application/x-tar",
	"bz2": "application/x-bzip2", "xz": "application/x-xz", "7z": "application/x-7z-compressed",
	"jar": "application/java-archive", "iso": "application/x-iso9660-image",
	"exe": "application/vnd.microsoft.portable-executable",
}
