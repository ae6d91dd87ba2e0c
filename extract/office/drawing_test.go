package office_test

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestTextDrawnOnSheets(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Second")
	if err == nil {
		err = book.AddShape("Sheet1", &excelize.Shape{Cell: "B2", Type: "rect", Paragraph: []excelize.RichTextRun{{Text: "Ask the treasurer"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
	body, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "text", mustRead(t, body.Bytes()).Text, "Sheet1\nAsk the treasurer\nSecond")
}

func pack(t *testing.T, members map[string]string) []byte {
	var body bytes.Buffer
	z := zip.NewWriter(&body)
	for name, content := range members {
		w, _ := z.Create(name)
		_, _ = io.WriteString(w, content)
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return body.Bytes()
}

// related returns a list of relations, each to the part that is named after its kind.
func related(kinds ...string) string {
	list := "<Relationships>"
	for _, kind := range kinds {
		list += `<Relationship Id="` + kind + `" Type="a/` + kind + `" Target="` + kind + `.xml"/>`
	}
	return list + "</Relationships>"
}

func TestTextDrawnOnSlides(t *testing.T) {
	shape := func(placeholder, text string) string {
		return "<sp>" + placeholder + "<txBody><p><r><t>" + text + "</t></r></p></txBody></sp>"
	}
	const series = "<ser><cat><strCache><ptCount/><pt><v>Spring</v></pt></strCache></cat><val><numCache><pt><v>7</v></pt></numCache></val></ser>"
	pptx := pack(t, map[string]string{
		"_rels/.rels":                   related("officeDocument"),
		"officeDocument.xml":            `<presentation xmlns:r="r"><sldIdLst><sldId r:id="slide"/></sldIdLst></presentation>`,
		"_rels/officeDocument.xml.rels": related("slide"),
		"slide.xml":                     "<sld><grpSp>" + shape("", "Grouped") + "</grpSp></sld>",
		"_rels/slide.xml.rels":          related("chart", "slideLayout"),
		"chart.xml":                     "<chartSpace><title><tx><rich><p><r><t>Sales</t></r></p></rich></tx></title>" + series + series + "</chartSpace>",
		"slideLayout.xml":               "<sldLayout>" + shape("<ph/>", "Click to edit") + "</sldLayout>",
		"_rels/slideLayout.xml.rels":    related("slideMaster"),
		"slideMaster.xml":               "<sldMaster>" + shape("", "Internal") + "</sldMaster>",
	})
	odp := pack(t, map[string]string{
		"content.xml": `<d><body><presentation><page><g><custom-shape><p>Grouped</p></custom-shape></g>` +
			`<frame><object href="./Object 1"/></frame></page></presentation></body></d>`,
		"Object 1/content.xml": `<d><title><p>Sales</p></title><table-cell><p>Spring</p></table-cell><table-cell value-type="float"><p>7</p></table-cell></d>`,
		"styles.xml":           `<d><master-page><frame class="title"><p>Click to edit</p></frame><frame><p>Internal</p></frame></master-page></d>`,
	})
	for name, body := range map[string][]byte{"pptx": pptx, "odp": odp} {
		equal(t, name, mustRead(t, body).Text, "Grouped\nSales\nSpring\nInternal")
	}
}
