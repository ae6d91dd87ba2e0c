package convert

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spinne/spinne/extract/internal/mediatype"
)

const tesseract = "tesseract"

func imageTypes() []string {
	return []string{"image/png", "image/jpeg", "image/tiff", "image/gif", "image/bmp", "image/webp"}
}

// Known returns the converters that [Installed] looks for: catdoc, xls2csv and
// catppt for Office 97-2003, unrtf, and Tesseract for images.
func Known() []Converter {
	return []Converter{
		{[]string{mediatype.DOC}, []string{"catdoc", "-d", "utf-8", "-w", fileMark}},
		{[]string{mediatype.XLS}, []string{"xls2csv", "-d", "utf-8", "-q", "0", "-c", "\t", "-f", "%Y-%m-%d", fileMark}},
		{[]string{mediatype.PPT}, []string{"catppt", "-d", "utf-8", fileMark}},
		{[]string{mediatype.RTF}, []string{"unrtf", "--html", "--nopict", fileMark}},
		{imageTypes(), []string{tesseract, fileMark, "stdout"}},
	}
}

// Installed returns those of [Known] whose programs are on the PATH. Tesseract
// reads in all its languages if it has up to three, and otherwise in English.
func Installed() (found []Converter) {
	for _, c := range Known() {
		if _, err := c.check(); err != nil {
			continue
		}
		if c.Command[0] == tesseract {
			c.Command = append(c.Command, languageFlag()...)
		}
		found = append(found, c)
	}
	return found
}

func languageFlag() []string {
	const maxLanguages = 3 // each adds to the time of every page
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	list, err := exec.CommandContext(ctx, tesseract, "--list-langs").Output()
	_, names, _ := strings.Cut(string(list), "\n") // after a heading
	languages := slices.DeleteFunc(strings.Fields(names), func(name string) bool { return name == "osd" || name == "equ" || name == "snum" })
	if err != nil || len(languages) == 0 || len(languages) > maxLanguages {
		return nil
	}
	return []string{"-l", strings.Join(languages, "+")}
}
