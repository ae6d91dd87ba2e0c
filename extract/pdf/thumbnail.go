package pdf

import (
	"context"
	"fmt"
	"image"
	"image/draw"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/requests"
)

const maxPictureWidth = 2048

// FirstPage draws the first page of a file on white, as large as fits into width
// pixels across and twice as many down. width is from 1 to 2048. It shares the
// engine and its limits with Extract, and returns soon after ctx is done.
func (e *Extractor) FirstPage(ctx context.Context, file []byte, width int) (image.Image, error) {
	if width < 1 || width > maxPictureWidth {
		return nil, fmt.Errorf("pdf: the width is %d pixels, but must be from 1 to %d", width, maxPictureWidth)
	}
	if err := e.admit(file); err != nil {
		return nil, err
	}
	var picture *image.RGBA
	err := e.engine.run(ctx, func(instance pdfium.Pdfium) error {
		opened, err := instance.OpenDocument(&requests.OpenDocument{File: &file})
		if err != nil {
			return reason(err)
		}
		first := requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document}}
		picture, err = drawPage(instance, first, width, 2*width)
		return err
	})
	if err != nil {
		return nil, err
	}
	return picture, nil
}

// drawPage draws a page on white, as large as fits.
func drawPage(engine pdfium.Pdfium, page requests.Page, width, height int) (*image.RGBA, error) {
	drawn, err := engine.RenderPageInPixels(&requests.RenderPageInPixels{Page: page, Width: width, Height: height})
	if err != nil {
		return nil, reason(err)
	}
	defer drawn.Cleanup()
	source := drawn.Result.RenderedImage // in the engine's memory
	bounds := source.Bounds()
	picture := image.NewRGBA(bounds)
	draw.Draw(picture, bounds, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, bounds, source, bounds.Min, draw.Over)
	return picture, nil
}
