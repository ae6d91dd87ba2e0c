package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEveryEncodingReadsTheSame(t *testing.T) {
	const line = "Müller „Fuß“ «\u00a0café\u00a0» 5 €\r\n"
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8":        unicode.UTF8,
		"UTF-8 BOM":    unicode.UTF8BOM,
		"UTF-16LE BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE BOM": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"windows-1252": charmap.Windows1252,
	} {
		for _, want := range []string{"", "a", line, strings.Repeat("ascii\n", 2000) + line} {
			data, err := enc.NewEncoder().Bytes([]byte(want))
			if err != nil {
				t.Fatal(err)
			}
			streamed, err := io.ReadAll(NewXMLReader(iotest.OneByteReader(bytes.NewReader(data))))
			if whole := Decode(data); err != nil || string(whole) != want || string(trimMarks(streamed)) != want {
				t.Errorf("%s: got %.50q and %.50q, %v; want %.50q", name, whole, streamed, err, want)
			}
		}
	}
}

func TestOddFiles(t *testing.T) {
	for in, want := range map[string]string{
		"\ufeff\ufeffa":   "a",
		"# B\xfcro\n/日本語": "# Büro\n/日本語",
		"B\xfcro für":     "Büro für",
		"caf\xe9":         "café",
	} {
		if got := string(Decode([]byte(in))); got != want {
			t.Errorf("Decode(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestErrorThatComesOnceIsKept(t *testing.T) {
	got, err := io.ReadAll(NewXMLReader(iotest.TimeoutReader(strings.NewReader("abc"))))
	if string(got) != "abc" || !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestXMLDeclaration(t *testing.T) {
	const greek = `<?xml version="1.0" encoding="ISO-8859-7"?>`
	for name, in := range map[string]string{
		"is obeyed":            greek + "<a>\xe1</a>",
		"yields to a mark":     "\ufeff" + greek + strings.Repeat(" ", headSize) + "<a>α</a>",
		"yields to real UTF-8": greek + "<a>α</a>",
	} {
		if got, _ := io.ReadAll(NewXMLReader(strings.NewReader(in))); !bytes.HasSuffix(got, []byte("<a>α</a>")) {
			t.Errorf("%s: %q read as %q", name, in, got)
		}
	}
}

func TestUTF16WithoutAMark(t *testing.T) {
	for _, want := range []string{"<p>A" + strings.Repeat("日本語", 200), "#日本語\nUser-agent: *"} {
		data, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(want))
		page, _ := DecodePage(data, "", HTML)
		if file := Decode(data); string(file) != want || string(page) != want {
			t.Errorf("got %.20q and %.20q, want %.20q", file, page, want)
		}
	}
}
