package visit

import (
	"net/http"
	"slices"
	"testing"
)

func TestGivenName(t *testing.T) {
	for header, want := range map[string]string{
		"inline":                               "",
		`attachment; filename="Plan 100%.pdf"`: "Plan 100%.pdf",
		`attachment; filename=a.pdf; filename*=UTF-8''Men%C3%BC.pdf`: "Menü.pdf",
		`attachment; filename*=iso-8859-1'de'Men%FC.pdf`:             "Menü.pdf",
		"attachment; filename=\"Men\xfc.pdf\"":                       "Menü.pdf",
		`attachment; filename="=?UTF-8?Q?Men=C3=BC.pdf?="`:           "Menü.pdf",
		`attachment; filename=Canteen menu.pdf; size=3`:              "Canteen menu.pdf",
		`filename="C:\files\a%1Bb.pdf"`:                              "a b.pdf",
	} {
		if got := givenName(http.Header{"Content-Disposition": {header}}); got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	for name, apart := range map[string][]string{"VPN_setup.mp4": nil, "VPNSetupGuide2025v2.pdf": {"VPN Setup Guide 2025 v 2"}} {
		if got := spellings(name); got[0] != name || !slices.Equal(got[1:], apart) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDetectGoesByWhatIsRead(t *testing.T) {
	const plain, octets, markdown = "text/plain", "application/octet-stream", "text/markdown"
	for _, c := range []struct{ reads, declared, path, want string }{
		{markdown, plain, "/a.md", markdown},
		{plain, plain, "/a.md", plain},
		{plain, octets, "/a.tsv", plain},
		{plain, "text/csv", "/a.csv", "text/csv"},
		{markdown, "text/x-markdown", "/a", markdown},
		{"text/x-markdown", "text/x-markdown", "/a", "text/x-markdown"},
		{"text/csv", "application/vnd.ms-excel", "/a.csv", "text/csv"},
	} {
		v := &Visitor{types: map[string]bool{c.reads: true}}
		if got := v.detect(c.declared, "https://example.com"+c.path, nil, []byte("words")); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
