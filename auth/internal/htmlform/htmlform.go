// Package htmlform reads what a login needs from an HTML page: its forms, and
// where it sends a browser next.
package htmlform

import (
	"bytes"
	"cmp"
	"mime"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"github.com/spinne/spinne/internal/textfile"
)

// A Page is the part of an HTML page that matters for a login.
type Page struct {
	Forms []*Form
	// Base is the address in a base element, and Refresh the one that a meta
	// refresh or a script leaves for at once.
	Base, Refresh string
	Links         int
	// Submits says that a script on the page submits a form.
	Submits bool

	encoding encoding.Encoding
	title    string
	words    int
	// passwords counts the fields for one, also those without a form or a name.
	passwords   int
	asksForCode bool
}

// A Form is a form element.
type Form struct {
	Action string
	Post   bool
	// Hidden has the hidden fields. Preset has what else a browser would send if
	// nobody typed: filled and checked fields, and the first button.
	Hidden, Preset url.Values
	// Passwords and Texts name the fields that a person types into.
	Passwords, Texts []string

	hasButton bool
}

// Parse reads a page. It follows tags rather than a tree, as browsers do for
// forms that straddle table cells.
func Parse(body []byte, contentType string) *Page {
	_, params, _ := mime.ParseMediaType(contentType) // a broken header names no charset
	p := &Page{encoding: textfile.PageEncoding(body, params["charset"])}
	if text, err := p.encoding.NewDecoder().Bytes(body); err == nil {
		body = text
	}
	p.Submits = bytes.Contains(body, []byte(".submit("))
	r := reader{page: p}
	for z := html.NewTokenizer(bytes.NewReader(body)); ; {
		switch z.Next() {
		case html.ErrorToken:
			return p
		case html.StartTagToken, html.SelfClosingTagToken:
			t := z.Token()
			if t.Data == "noscript" {
				z.NextIsNotRawText()
			}
			r.start(t)
		case html.TextToken:
			r.text(z.Text())
		case html.EndTagToken:
			r.end(z.Token().Data)
		}
	}
}

// Encode returns values as a form of this page would send them. The page may be nil.
func (p *Page) Encode(values url.Values) string {
	if p == nil {
		return values.Encode()
	}
	encoder := encoding.HTMLEscapeUnsupported(p.encoding.NewEncoder())
	if ascii, _ := encoder.String("a"); ascii != "a" {
		return values.Encode() // pages in UTF-16 send UTF-8
	}
	encoded := url.Values{}
	for name, list := range values {
		name, _ = encoder.String(name) // what it lacks is escaped
		for _, value := range list {
			value, _ = encoder.String(value)
			encoded.Add(name, value)
		}
	}
	return encoded.Encode()
}

type reader struct {
	page     *Page
	form     *Form
	list     string // the name of the open select element
	opened   string // the tag that the last token started
	noscript bool
}

func (r *reader) text(text []byte) {
	switch p := r.page; r.opened {
	case "script":
		p.Refresh = cmp.Or(p.Refresh, scriptTarget(text))
	case "title":
		p.title = cmp.Or(p.title, string(text))
	case "style", "option":
	default:
		// Some languages put no space between words.
		for word := range bytes.FieldsSeq(text) {
			p.words += 1 + len(word)/16
		}
	}
}

func (r *reader) end(tag string) {
	r.opened = ""
	switch tag {
	case "form":
		r.form = nil
	case "select":
		r.list = ""
	case "noscript":
		r.noscript = false
	}
}

func (r *reader) start(t html.Token) {
	attrs := url.Values{}
	for _, a := range t.Attr {
		attrs.Add(a.Key, a.Val)
	}
	r.opened = t.Data
	switch p := r.page; t.Data {
	case "a":
		p.Links++
	case "noscript":
		r.noscript = true
	case "base":
		if p.Base == "" {
			p.Base = attrs.Get("href")
		}
	case "meta":
		if strings.EqualFold(attrs.Get("http-equiv"), "refresh") && !r.noscript {
			p.Refresh = cmp.Or(RefreshTarget(attrs.Get("content")), p.Refresh)
		}
	case "form":
		if r.form == nil {
			r.form = &Form{
				Action: strings.TrimSpace(attrs.Get("action")),
				Post:   strings.EqualFold(attrs.Get("method"), "post"),
				Hidden: url.Values{}, Preset: url.Values{},
			}
			p.Forms = append(p.Forms, r.form)
		}
	case "select":
		r.list = attrs.Get("name")
	case "option":
		if r.form != nil && r.list != "" && (attrs.Has("selected") || !r.form.Preset.Has(r.list)) {
			r.form.Preset.Set(r.list, attrs.Get("value"))
		}
	case "input", "button":
		if kind := strings.ToLower(attrs.Get("type")); kind == "password" {
			p.passwords++
		} else if kind != "hidden" && (attrs.Get("autocomplete") == "one-time-code" || slices.Contains([]string{"otp", "totp"}, attrs.Get("name"))) {
			p.asksForCode = true
		}
		if r.form != nil && !attrs.Has("disabled") {
			r.form.add(t.Data, attrs)
		}
	}
}

func (f *Form) add(tag string, attrs url.Values) {
	name, value, kind := attrs.Get("name"), attrs.Get("value"), strings.ToLower(attrs.Get("type"))
	if kind == "submit" || tag == "button" && kind == "" {
		if !f.hasButton && name != "" {
			f.Preset.Add(name, value)
		}
		f.hasButton = true
		return
	}
	if name == "" {
		return
	}
	switch kind {
	case "hidden":
		f.Hidden.Add(name, value)
	case "password":
		f.Passwords = append(f.Passwords, name)
	case "checkbox", "radio":
		if !attrs.Has("value") {
			value = "on"
		}
		if attrs.Has("checked") {
			f.Preset.Add(name, value)
		}
	case "button", "reset", "image", "file":
	default:
		f.Texts = append(f.Texts, name)
		f.Preset.Add(name, value)
	}
}
