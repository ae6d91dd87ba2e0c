package pdf

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/spinne/spinne/extract"
)

const (
	scanType = "image/png"
	// scanPixels is the longer side of a page's picture: about 280 dpi for A4.
	scanPixels = 3300
	// maxStampBytes is more than a scanner prints onto a page, such as a date or its name.
	maxStampBytes = 50
)

// isScan reports whether a page with this text may show more words as a picture.
func (f *file) isScan(page requests.Page, text string) bool {
	text = strings.TrimSpace(text)
	count, err := f.engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || len(text) > maxStampBytes {
		return false
	}
	if text == "" {
		return count.Count > 0
	}
	for i := range min(count.Count, 2*maxStampBytes) {
		object, err := f.engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return false
		}
		kind, err := f.engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err == nil && kind.Type == enums.FPDF_PAGEOBJ_IMAGE {
			return true
		}
	}
	return false
}

// recognize returns the text that the OCR finds on a page.
func (f *file) recognize(ctx context.Context, page requests.Page) (string, error) {
	picture, err := drawPage(f.engine, page, scanPixels, scanPixels)
	if err != nil {
		return "", err
	}
	// Gray is a third of the work for the encoder and for the OCR.
	gray := image.NewGray(picture.Rect)
	for i := range gray.Pix {
		red, green, blue := int(picture.Pix[4*i]), int(picture.Pix[4*i+1]), int(picture.Pix[4*i+2])
		gray.Pix[i] = byte((3*red + 6*green + blue) / 10)
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, gray); err != nil {
		return "", fmt.Errorf("its picture cannot be made: %w", err)
	}
	res, err := f.ocr.Extract(ctx, &extract.Input{MediaType: scanType, Body: file.Bytes()})
	if err != nil {
		return "", err
	}
	return res.Text, nil
}
