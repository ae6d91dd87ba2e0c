package config

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/convert"
	"github.com/spinne/spinne/extract/pdf"
)

// A converter is an entry of extract.converters: a program, or the word auto or none.
type converter struct {
	Word    string   `is:"one-of=auto none"`
	Types   []string `json:"types" is:"required"`
	Command []string `json:"command" is:"required"`
}

// command also takes one string of words, unless that is the path of a program.
func (c converter) command() []string {
	if len(c.Command) != 1 {
		return c.Command
	}
	if _, err := exec.LookPath(c.Command[0]); err == nil {
		return c.Command
	}
	return strings.Fields(c.Command[0])
}

// converters returns nil if there are none, or one was blamed.
func (e extraction) converters(renderer extract.Renderer, blame blame) extract.Extractor {
	var own, installed []convert.Converter
	for i, c := range e.Converters {
		switch c.Word {
		case "auto":
			installed = convert.Installed()
		case "":
			own = append(own, convert.Converter{Types: c.Types, Command: c.command()})
			_, err := convert.New(convert.Config{Converters: own[len(own)-1:]})
			blame.all(fmt.Sprintf("extract.converters[%d]", i), err)
		}
	}
	if len(own)+len(installed) == 0 {
		return nil
	}
	all, _ := convert.New(convert.Config{Converters: append(own, installed...), Markdown: renderer}) // each was checked
	return all
}

// converterAdvice returns what to add to a message about a file that a converter could read, or "".
func converterAdvice(message string) string {
	unread := strings.TrimSuffix(message, `"`)
	if strings.HasSuffix(message, pdf.ErrNoText.Error()) {
		unread = "no extractor reads image/png" // which its pages are drawn as
	}
	for _, c := range convert.Known() {
		for _, t := range c.Types {
			if strings.HasSuffix(unread, "no extractor reads "+t) || strings.HasSuffix(unread, extract.ErrUnsupported.Error()+` "`+t) {
				return "; install " + packageOf(c.Command[0]) + " and set extract.converters: auto"
			}
		}
	}
	return ""
}

// packageOf returns the name by which Debian and others know a converter's package.
func packageOf(program string) string {
	switch program {
	case "xls2csv", "catppt":
		return "catdoc"
	case "tesseract":
		return "tesseract-ocr"
	}
	return program
}
