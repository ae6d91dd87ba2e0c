package visit

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/index/field"
	"github.com/spinne/spinne/internal/textfile"
	"github.com/spinne/spinne/internal/weburl"
)

const maxNameBytes = 300

// nameFile gives a document that is no web page the name of its file.
func (r *Result) nameFile(h http.Header) {
	doc, given := r.Document, givenName(h)
	isPage := doc.MediaType == "text/html" || doc.MediaType == "application/xhtml+xml"
	name := cmp.Or(given, nameInURL(doc.URL))
	if name == "" || (isPage && given == "") {
		return
	}
	doc.Title = cmp.Or(doc.Title, name)
	if len(doc.Fields.Texts(field.FileName)) == 0 {
		doc.Fields = append(doc.Fields, field.New(field.FileName, spellings(name)...))
	}
	// The URL stays out of the hash, so that one stand-in for many files is known as that.
	r.Content.Hash = page.Hash([]byte(r.Content.Hash + "\nfile " + given))
}

// joint matches where two words of a name meet with nothing between them.
var joint = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})|(\pL)(\d)|(\d)(\pL)`)

// spellings returns a name and, for one such as CanteenMenu2025.pdf, its words apart.
func spellings(name string) []string {
	stem := strings.TrimSuffix(name, path.Ext(name))
	apart := stem
	for range 2 { // a match may take the first character of the next
		apart = joint.ReplaceAllString(apart, "$1$3$5$7 $2$4$6$8")
	}
	if apart == stem {
		return []string{name}
	}
	return []string{name, apart}
}

func nameInURL(address string) string {
	name := strings.Trim(path.Base(weburl.Path(address)), "/")
	if before, _, _ := strings.Cut(name, ";"); path.Ext(before) != "" { // parameters follow
		name = before
	}
	return tidyName(unescaped(name))
}

// looseName matches the name in a header that is not well-formed, as with spaces and no quotes.
var looseName = regexp.MustCompile(`(?i)filename\s*(?:\*\s*=[^';]*'[^';]*'|=\s*"?)([^";]+)`)

// givenName returns the file name in Content-Disposition, or "". As browsers do,
// it also reads the encodings that servers use against RFC 6266.
func givenName(h http.Header) string {
	value := h.Get("Content-Disposition")
	if value == "" {
		return ""
	}
	_, params, _ := mime.ParseMediaType(value)
	name := params["filename"]
	if m := looseName.FindStringSubmatch(value); name == "" && m != nil {
		name = m[1]
	}
	if decoded, err := new(mime.WordDecoder).DecodeHeader(name); err == nil {
		name = decoded
	}
	name = unescaped(name)
	return tidyName(name[strings.LastIndexAny(name, `/\`)+1:])
}

func unescaped(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// tidyName returns a name as one line of text.
func tidyName(name string) string {
	return strings.Trim(page.Line(string(textfile.Decode([]byte(name))), maxNameBytes), ". ")
}

// detect returns the type to read a body as. Servers call most formats that are
// text plain, and then the name tells more, if the extractor knows the format.
func (v *Visitor) detect(declared, address string, h http.Header, head []byte) string {
	const plain = "text/plain"
	name := nameInURL(address)
	if given := givenName(h); path.Ext(given) != "" {
		name = given
	}
	detected, named := extract.Detect(declared, url.PathEscape(name), head), extract.TypeByExtension(path.Ext(name))
	switch {
	case detected == plain && isTextFormat(named) && v.types[named]:
		return named
	case v.types[detected] || detected == declared:
	case v.types[declared] && (isTextFormat(detected) || detected == "application/rtf"):
		return declared // the extractor knows the format by the server's name for it
	case isTextFormat(detected) && detected == named:
		return plain
	}
	return detected
}

func isTextFormat(mediaType string) bool {
	return slices.Contains([]string{"text/markdown", "text/csv", "text/tab-separated-values", "message/rfc822"}, mediaType)
}
