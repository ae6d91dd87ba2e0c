package convert_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/convert"
	"github.com/spinne/spinne/internal/testenv"
)

func TestInstalledPrograms(t *testing.T) {
	testenv.Program(t, "catdoc", "catdoc")
	testenv.Program(t, "unrtf", "unrtf")
	testenv.Program(t, "tesseract", "tesseract-ocr")
	e, err := convert.New(convert.Config{Converters: convert.Installed()})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"libreoffice.doc": "Spätestens zwei Wochen vorher.",
		"libreoffice.xls": "Posten Q1 Q2 Fällig\nMiete 7 7",
		"outline.ppt":     "Ziele für Mai",
		"letter.rtf":      "Grüße Мир <b>\nsecond",
		"scan.png":        "The boiler is checked in March",
	} {
		body, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		res, err := e.Extract(t.Context(), &extract.Input{MediaType: extract.Detect("", name, body), Body: body})
		if err != nil || !strings.Contains(res.Text, want) {
			t.Errorf("%s: got %+v, %v", name, res, err)
		}
	}
	scan, _ := filepath.Abs("testdata/scan.png")
	for name, want := range map[string]string{"a.png": "not an image", "a.xls": "the converter xls2csv failed"} {
		res, err := e.Extract(t.Context(), &extract.Input{MediaType: extract.TypeByExtension(filepath.Ext(name)), Body: []byte(scan + "\n")})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s that holds the name of a file: got %+v, %v", name, res, err)
		}
	}
}

func run(ctx context.Context, t *testing.T, c convert.Config, script string) (*extract.Result, error) {
	c.Converters = []convert.Converter{{Types: []string{"application/pdf"}, Command: []string{testenv.Program(t, "sh", "dash"), "-c", script, "sh", "{file}"}}}
	e, err := convert.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return e.Extract(ctx, &extract.Input{MediaType: "application/pdf", Body: []byte("$(one)\ftwo\n")})
}

func TestOwnPrograms(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, script := range []string{"cat", `cat "$1"; touch litter`} {
		res, err := run(t.Context(), t, convert.Config{}, script)
		if err != nil || res.Text != "$(one)\ntwo" || len(res.Sections) != 2 || res.Sections[1].Fragment != "page=2" {
			t.Errorf("%s: got %+v, %v", script, res, err)
		}
	}
	for script, c := range map[string]struct {
		config convert.Config
		want   string
	}{
		"echo no licence >&2; exit 3": {convert.Config{}, "the converter sh failed (exit status 3): no licence"},
		"sleep 60 & wait":             {convert.Config{Timeout: 50 * time.Millisecond}, "the converter sh took longer than 50ms"},
		"yes":                         {convert.Config{MaxOutput: 1000}, "the converter sh wrote more than the limit of 1000 bytes"},
	} {
		if _, err := run(t.Context(), t, c.config, script); fmt.Sprint(err) != c.want {
			t.Errorf("%s: got %v", script, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := run(ctx, t, convert.Config{}, "sleep 60"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the context's deadline: got %v", err)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestMistakes(t *testing.T) {
	_, err := convert.New(convert.Config{Converters: []convert.Converter{
		{}, {Types: []string{"doc"}, Command: []string{"cat"}}, {Types: []string{"a/b"}, Command: []string{"no-such-program"}},
	}})
	for _, want := range []string{"needs types and a command", `"doc" is not a media type`, `"no-such-program" cannot be run`} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
