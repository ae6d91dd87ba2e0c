package pdf

import (
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/spinne/spinne/extract"
)

const (
	maxAnnotations = 10_000 // of a page
	maxOptions     = 1000   // of a list
	maxLinks       = 100_000
	maxLinkBytes   = 8 << 10
)

// openForm makes the fields of a form readable, if the file has one. A file
// reads well without its annotations, so all here gives up quietly.
func (f *file) openForm() {
	kind, err := f.engine.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.doc})
	if err != nil || kind.FormType == enums.FPDF_FORMTYPE_NONE {
		return
	}
	opened, err := f.engine.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{
		Document: f.doc,
		// These must be given, though nothing is shown.
		FormFillInfo: structs.FPDF_FORMFILLINFO{
			FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
			FFI_SetCursor:          func(enums.FXCT) {},
			FFI_SetTimer:           func(int, func(int)) int { return 0 },
			FFI_KillTimer:          func(int) {},
			FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
			FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
			FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
			FFI_ExecuteNamedAction: func(string) {},
		},
	})
	if err == nil {
		f.form = opened.FormHandle
	}
}

func (f *file) closeForm() {
	if f.form != "" {
		_, _ = f.engine.FPDFDOC_ExitFormFillEnvironment(&requests.FPDFDOC_ExitFormFillEnvironment{FormHandle: f.form})
	}
}

// readAnnotations writes what was filled in or typed onto a page, and notes its links.
func (f *file) readAnnotations(page requests.Page) {
	count, err := f.engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return
	}
	for i := 0; i < min(count.Count, maxAnnotations) && !f.content.Full(); i++ {
		got, err := f.engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue
		}
		f.readAnnotation(got.Annotation)
		_, _ = f.engine.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: got.Annotation})
	}
}

func (f *file) readAnnotation(a references.FPDF_ANNOTATION) {
	kind, err := f.engine.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: a})
	if err != nil {
		return
	}
	switch {
	case kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_LINK:
		f.addLink(f.targetOf(a))
	case kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_WIDGET && f.isShown(a):
		f.content.Plain(f.valueOf(a))
	case kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_FREETEXT && f.isShown(a):
		if text, err := f.engine.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a, Key: "Contents"}); err == nil {
			f.content.Plain(text.Value)
		}
	}
}

func (f *file) isShown(a references.FPDF_ANNOTATION) bool {
	got, err := f.engine.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: a})
	return err == nil && got.Flags&enums.FPDF_ANNOT_FLAG_HIDDEN == 0
}

// valueOf returns the text that a field shows. That of a box to tick is on the page.
func (f *file) valueOf(a references.FPDF_ANNOTATION) string {
	const password = 1 << 13 // ISO 32000-1, table 228
	kind, err := f.engine.FPDFAnnot_GetFormFieldType(&requests.FPDFAnnot_GetFormFieldType{FormHandle: f.form, Annotation: a})
	if err != nil {
		return ""
	}
	switch kind.FormFieldType {
	case enums.FPDF_FORMFIELD_TYPE_TEXTFIELD:
		got, err := f.engine.FPDFAnnot_GetFormFieldFlags(&requests.FPDFAnnot_GetFormFieldFlags{FormHandle: f.form, Annotation: a})
		if err != nil || got.Flags&password != 0 {
			return ""
		}
	case enums.FPDF_FORMFIELD_TYPE_COMBOBOX, enums.FPDF_FORMFIELD_TYPE_LISTBOX:
		if labels := f.chosen(a); len(labels) > 0 {
			return strings.Join(labels, "\n")
		}
	default:
		return ""
	}
	value, err := f.engine.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: f.form, Annotation: a})
	if err != nil {
		return ""
	}
	return value.FormFieldValue
}

// chosen returns the labels of a list's selected options. Their values may be codes.
func (f *file) chosen(a references.FPDF_ANNOTATION) (labels []string) {
	count, err := f.engine.FPDFAnnot_GetOptionCount(&requests.FPDFAnnot_GetOptionCount{FormHandle: f.form, Annotation: a})
	if err != nil {
		return nil
	}
	for i := range min(count.OptionCount, maxOptions) {
		option, err := f.engine.FPDFAnnot_IsOptionSelected(&requests.FPDFAnnot_IsOptionSelected{FormHandle: f.form, Annotation: a, Index: i})
		if err != nil || !option.IsOptionSelected {
			continue
		}
		if label, err := f.engine.FPDFAnnot_GetOptionLabel(&requests.FPDFAnnot_GetOptionLabel{FormHandle: f.form, Annotation: a, Index: i}); err == nil {
			labels = append(labels, label.OptionLabel)
		}
	}
	return labels
}

// targetOf returns the address or the other PDF that a link leads to, or "".
func (f *file) targetOf(a references.FPDF_ANNOTATION) string {
	link, err := f.engine.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: a})
	if err != nil {
		return ""
	}
	got, err := f.engine.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link.Link})
	if err != nil || got.Action == nil {
		return ""
	}
	if uri, err := f.engine.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: f.doc, Action: *got.Action}); err == nil && uri.URIPath != nil {
		return *uri.URIPath
	}
	if file, err := f.engine.FPDFAction_GetFilePath(&requests.FPDFAction_GetFilePath{Action: *got.Action}); err == nil && file.FilePath != nil {
		return *file.FilePath
	}
	return ""
}

func (f *file) addLink(href string) {
	href = strings.TrimSpace(strings.ToValidUTF8(href, ""))
	// A link that runs over several lines has an annotation on each.
	repeats := len(f.links) > 0 && f.links[len(f.links)-1].Href == href
	switch {
	case href == "" || len(href) > maxLinkBytes || repeats:
	case len(f.links) == f.maxLinks:
		f.linksCut = true
	default:
		f.links = append(f.links, extract.Link{Href: href})
	}
}
