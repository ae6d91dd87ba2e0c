package scan_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/spinne/spinne/internal/scan"
	"github.com/spinne/spinne/internal/testenv"
)

func scanned(src string, cdata bool) (tokens []string) {
	var u scan.Unescaper
	s := scan.New([]byte(src))
	s.CDATA = cdata
	for {
		switch s.Next() {
		case scan.EOF:
			return tokens
		case scan.Text:
			tokens = append(tokens, "text "+string(u.Text(s.Data)))
		case scan.Literal:
			tokens = append(tokens, "text "+string(s.Data))
		case scan.Start:
			href, ok := s.Attr("href")
			tokens = append(tokens, fmt.Sprintf("start %s %v %v %q", s.Raw(), s.Tag, ok, u.Attr(href)))
		case scan.End:
			tokens = append(tokens, fmt.Sprintf("end %s %v", s.Raw(), s.Tag))
		case scan.Comment:
			tokens = append(tokens, "comment "+string(s.Raw()))
		}
	}
}

func tokenized(src string) (tokens []string) {
	z := html.NewTokenizer(strings.NewReader(src))
	for z.Next() != html.ErrorToken {
		raw := string(z.Raw())
		switch t := z.Token(); t.Type {
		case html.TextToken:
			tokens = append(tokens, "text "+t.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			var href string
			i := slices.IndexFunc(t.Attr, func(a html.Attribute) bool { return a.Key == "href" })
			if i >= 0 {
				href = t.Attr[i].Val
			}
			tokens = append(tokens, fmt.Sprintf("start %s %v %v %q", raw, t.DataAtom, i >= 0, href))
		case html.EndTagToken:
			tokens = append(tokens, fmt.Sprintf("end %s %v", raw, t.DataAtom))
		default:
			tokens = append(tokens, "comment "+raw)
		}
	}
	return tokens
}

// In a script, the reference ends a "<!--" at a "<" that opens no tag. The
// standard does not.
var disputed = regexp.MustCompile(`(?is)<script.*<!--.*<[^a-z/]`)

var pieces = []string{
	"<", ">", "/", "</", "/>", "<!--", "-->", "--!>", "-", "!", "<!", "<?", " ", "\n", "=", `"`, "'",
	"<a", "<A ", "href", " HREF=", "x", "ä", "<script>", "</script>", "<script", "</SCRIPT", "<title>", "</title>",
	"<style>", "</style ", "<textarea>", "<![CDATA[", "]]>", "<!DOCTYPE", "&", "&amp", "&copy", "&notit;", ";", "&#", "&#x4", "1",
}

func TestSameTokensAsTheReferenceTokenizer(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		for range 50 {
			src := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 16).Draw(t, "pieces"), "")
			if got, want := scanned(src, false), tokenized(src); !slices.Equal(got, want) && !disputed.MatchString(src) {
				t.Fatalf("%q:\n got %q\nwant %q", src, got, want)
			}
		}
	})
}

func FuzzScanner(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Add(`<a href="?a=1&copy=2&amp;b">x &lt y</a><script><!--<script></script>--></script>`)
	f.Fuzz(func(t *testing.T, src string) {
		got := scanned(src, false)
		// The scanner leaves NUL and CR to its caller.
		if strings.ContainsAny(src, "\x00\r") || !utf8.ValidString(src) || disputed.MatchString(src) {
			return
		}
		if want := tokenized(src); !slices.Equal(got, want) {
			t.Fatalf("got %q\nwant %q", got, want)
		}
	})
}

func TestCDATA(t *testing.T) {
	got := scanned("a<![CDATA[<b>&amp;]]]>c<![CDATA[open", true)
	if want := []string{"text a", "text <b>&amp;]", "text c", "text open"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScriptThatWritesAScript(t *testing.T) {
	const script = `<!-- if (a < 1) write("<script></script>") -->`
	if got := scanned("<script>"+script+"</script>", false); got[1] != "text "+script {
		t.Errorf("got %q", got)
	}
}
