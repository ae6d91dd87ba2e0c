package pdf_test

import (
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/pdf"
)

func testAnnotations(t *testing.T, e *pdf.Extractor) {
	const widget, link = "<</Type/Annot/Subtype/Widget/Rect[0 0 99 20]", "<</Type/Annot/Subtype/Link/Rect[0 0 9 9]/A"
	in := handmade("/AcroForm<</Fields[5 0 R 6 0 R 8 0 R 9 0 R 10 0 R]>>",
		"/Annots[5 0 R 7 0 R 8 0 R 9 0 R 10 0 R 11 0 R 12 0 R 13 0 R 14 0 R]", stream("", ""),
		widget+"/FT/Tx/T(name)/V<FEFF004D00FC006C006C00650072>>>",
		"<</FT/Tx/T(town)/V(Linz)/Kids[7 0 R]>>", widget+"/Parent 6 0 R>>",
		widget+"/FT/Ch/Ff 131072/T(team)/Opt[[(1)(Sales)][(2)(Research)]]/V(2)>>",
		widget+"/FT/Tx/Ff 8192/T(password)/V(secret)>>",
		widget+"/FT/Tx/F 2/T(hidden)/V(unseen)>>",
		"<</Type/Annot/Subtype/FreeText/Rect[0 0 9 9]/Contents(Approved)>>",
		link+"<</S/URI/URI(https://example.com/a)>>>>", link+"<</S/URI/URI(https://example.com/a)>>>>",
		link+"<</S/GoToR/F(annex.pdf)/D[0/Fit]>>>>")
	res, err := e.Extract(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "text", res.Text, "Müller\nLinz\nResearch\nApproved")
	equal(t, "links", res.Links, []extract.Link{{Href: "https://example.com/a"}, {Href: "annex.pdf"}})

	in.MaxLinks = 1
	if res, err = e.Extract(t.Context(), in); err != nil || len(res.Links) != 1 || !res.LinksTruncated {
		t.Errorf("with one link allowed: %+v, %v", res, err)
	}
}

// Chromium printed the file from right-to-left.html.
func testReadingOrder(t *testing.T, e *pdf.Extractor) {
	res, err := e.Extract(t.Context(), file(t, "testdata/right-to-left.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "text", res.Text, "لا يمكن استخدام VPN قبل عام 2025 إلا بإذن الإدارة. שלום עולם\nSay سلام عليكم first")
}
