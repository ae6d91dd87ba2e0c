package office

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/spinne/spinne/extract/internal/detach"
	"github.com/spinne/spinne/extract/internal/document"
)

// maxLoadedPart bounds the parts that excelize parses as a whole. Sheets and
// shared strings above this size it streams from temporary files.
const maxLoadedPart = 16 << 20

func readWorkbook(c *container) *document.Builder {
	packed, err := cellParts(c)
	if err != nil {
		c.fail(err)
		return nil
	}
	ctx := c.ctx
	b, err := detach.Call(ctx, func() (*document.Builder, error) { return readSheets(ctx, packed) })
	if err != nil {
		c.fail(fmt.Errorf("the workbook is damaged: %w", err))
	}
	return b
}

// cellParts returns a copy of the file with only the parts that the values of
// cells depend on, since excelize unpacks all it is given into memory.
func cellParts(c *container) ([]byte, error) {
	var packed bytes.Buffer
	z := zip.NewWriter(&packed)
	loaded := uint64(0)
	for _, name := range slices.Sorted(maps.Keys(c.members)) {
		f, base := c.members[name], path.Base(name)
		switch {
		case strings.HasPrefix(name, "xl/worksheets/sheet"), name == "xl/sharedstrings.xml":
			// Excelize passes over what it cannot read, and takes time for what is absurd.
			if c.root(name).walk(func(node) bool { return false }); c.err != nil {
				return nil, c.err
			}
		case name == "[content_types].xml", name == "_rels/.rels", base == "styles.xml",
			strings.HasPrefix(base, "workbook"), strings.Contains(name, "sheet") && path.Ext(name) == ".xml":
			if loaded += f.UncompressedSize64; loaded > maxLoadedPart {
				return nil, fmt.Errorf("the workbook's styles and settings take more than %d MB", maxLoadedPart>>20)
			}
		default:
			continue
		}
		if err := z.Copy(f); err != nil {
			return nil, fmt.Errorf("the workbook is damaged: %w", err)
		}
	}
	err := z.Close()
	return packed.Bytes(), err
}

func readSheets(ctx context.Context, packed []byte) (*document.Builder, error) {
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{
		UnzipXMLSizeLimit: maxLoadedPart,
		// The standard date formats follow the reader's locale, which no index has.
		ShortDatePattern: "yyyy-mm-dd",
	})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return nil, err
	}
	b := new(document.Builder)
	for _, sheet := range book.GetSheetList() {
		rows, err := book.Rows(sheet)
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", sheet, err)
		}
		b.Paragraph(document.Style{Heading: 1}, func() { b.Text(sheet) })
		b.Table(func() {
			for err == nil && !b.Full() && rows.Next() {
				var cells []string
				if cells, err = rows.Columns(); err == nil {
					err = ctx.Err()
				}
				b.TextRow(cells)
			}
		})
		_ = rows.Close()
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", sheet, err)
		}
	}
	return b, nil
}
