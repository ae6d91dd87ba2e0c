package sitemap

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spinne/spinne/internal/textfile"
)

// An input is a sitemap as UTF-8, from its first character that is not blank.
type input struct {
	*bufio.Reader
	isXML   bool
	skipped int // lines in front
}

func open(r io.Reader, limit int64) (*input, error) {
	r, err := decompress(r, limit)
	if err != nil {
		return nil, err
	}
	in := &input{Reader: bufio.NewReader(textfile.NewXMLReader(r))}
	for {
		c, _, err := in.ReadRune()
		switch {
		case isEnd(err):
			return nil, ErrEmpty
		case err != nil:
			return nil, readError(err)
		case c == '\n':
			in.skipped++
		case !isBlank(c):
			in.isXML = c == '<'
			return in, in.UnreadRune()
		}
	}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func trim(s string) string { return strings.TrimFunc(s, isBlank) }

// readError describes an error from below the parser.
func readError(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, ErrTooLarge):
		return err
	case corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("the sitemap's gzip data is damaged: %w", err)
	}
	return fmt.Errorf("%w: %w", ErrTruncated, err)
}

// isEnd reports whether err is the regular end of the input.
func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // an error that wraps io.EOF is a lost connection
}
