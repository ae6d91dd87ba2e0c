package email_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/email"
)

const message = `From: =?utf-8?q?B=C3=BCro?= <office@example.com>
To: all@example.com
Subject: =?iso-8859-1?q?Gr=FC=DFe?=
Date: Tue, 4 Mar 2025 10:00:00 +0100
Content-Type: multipart/mixed; boundary=a

--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain

The plain copy
--b
Content-Type: text/html; charset=windows-1251
Content-Transfer-Encoding: quoted-printable

<meta charset=3Dwindows-1251><p>=CC=E8=F0 <a href=3D"https://example.com/">pl=
an</a>
--b--
--a
Content-Type: application/octet-stream; name="list.txt"
Content-Transfer-Encoding: base64

a2V5cw==
--a
Content-Type: application/xml; name="broken.xml"

<a></b>
--a
Content-Type: message/rfc822

Subject: Earlier

Forwarded
words
--a--
`

func read(t *testing.T, text string) (*extract.Result, error) {
	e := email.New(email.Config{Attachments: extract.Default()})
	return e.Extract(t.Context(), &extract.Input{MediaType: "message/rfc822", Body: []byte(text)})
}

func TestMessage(t *testing.T) {
	for _, text := range []string{message, strings.ReplaceAll(message, "\n", "\r"), "\uFEFF" + strings.ReplaceAll(message, "\n", "\r\n"), "From office Tue Mar 4 10:00:00 2025\n" + message} {
		res, err := read(t, text)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%s %s %q %v", res.Title, res.Date.UTC().Format("2006-01-02 15"), res.Text, res.Links)
		want := `Grüße 2025-03-04 09 "From: Büro <office@example.com>\nTo: all@example.com\nМир plan\nlist.txt\nkeys\nbroken.xml\nEarlier\nForwarded\nwords" ` +
			`[{https://example.com/ plan false}]`
		if got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "broken.xml") {
			t.Errorf("warnings: %q", res.Warnings)
		}
	}
}

func TestUndeclaredCharset(t *testing.T) {
	for _, word := range []string{"Grüße", "Gr\xfc\xdfe"} {
		res, err := read(t, "Subject: "+word+"\n\n"+word)
		if err != nil || res.Title != "Grüße" || res.Text != "Grüße" {
			t.Errorf("%q: got %+v, %v", word, res, err)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := read(t, "Just: words\n"); err == nil || !strings.Contains(err.Error(), "not an e-mail") {
		t.Errorf("no message: got %v", err)
	}
	if _, err := read(t, strings.Repeat("Content-Type: multipart/mixed; boundary=a\n\n--a\n", 51)); err == nil || !strings.Contains(err.Error(), "50 multiparts") {
		t.Errorf("multiparts: got %v", err)
	}
	res, err := read(t, strings.Repeat("Content-Type: message/rfc822\n\n", 50))
	if err != nil || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "10 messages deep") {
		t.Errorf("nested: got %+v, %v", res, err)
	}
}
