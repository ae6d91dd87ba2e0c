package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// A server is a transport that answers from memory.
type server http.HandlerFunc

func (s server) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s(w, req)
	return w.Result(), nil
}

func body(res *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	return string(data), err
}

func packed[W io.WriteCloser](text string, writer func(io.Writer) W) string {
	var out bytes.Buffer
	w := writer(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestBodiesAreDecodedAndMeteredAsSent(t *testing.T) {
	const text = "hello, world"
	zipped := packed(text, gzip.NewWriter)
	rawDeflate := func(w io.Writer) *flate.Writer { z, _ := flate.NewWriter(w, 1); return z }
	zstandard := func(w io.Writer) *zstd.Encoder { z, _ := zstd.NewWriter(w); return z }
	for name, c := range map[string]struct {
		coding, sent string
		err          error
	}{
		"gzip":                {"GZIP", zipped, nil},
		"two gzip members":    {"gzip", packed(text[:5], gzip.NewWriter) + packed(text[5:], gzip.NewWriter), nil},
		"bytes after gzip":    {"gzip", zipped + "\n<!-- cached -->", nil},
		"labelled, but plain": {"gzip", text, nil},
		"a mistaken label":    {"utf-8", text, nil},
		"zlib":                {"deflate", packed(text, zlib.NewWriter), nil},
		"raw deflate":         {"deflate", packed(text, rawDeflate), nil},
		"zstd":                {"zstd", packed(text, zstandard), nil},
		"two codings":         {"gzip, br", packed(zipped, brotli.NewWriter), nil},
		"cut off":             {"gzip", zipped[:len(zipped)-4], io.ErrUnexpectedEOF},
		"unsupported":         {"compress", text, ErrEncoding},
		"too many codings":    {strings.Repeat("gzip,", 5), text, ErrEncoding},
	} {
		client := New(server(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", c.coding)
			fmt.Fprint(w, c.sent)
		}), 1)
		var meter Meter
		got, err := body(client.Get(meter.Attach(t.Context()), "https://a.test/", nil))
		if !errors.Is(err, c.err) {
			t.Errorf("%s: error %v, want %v", name, err, c.err)
		}
		if err == nil && (got != text || meter.Bytes() != int64(len(c.sent))) {
			t.Errorf("%s: %q, and %d of %d bytes metered", name, got, meter.Bytes(), len(c.sent))
		}
	}
}

func TestCookiesGoOnlyToTheirHostAndWithCredentials(t *testing.T) {
	client := New(server(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "from="+r.URL.Path[1:])
		w.Header().Set("Location", "/elsewhere") // which the client must not follow
		w.WriteHeader(http.StatusFound)
		fmt.Fprint(w, r.Header.Get("Cookie"))
	}), 1)
	for _, step := range []struct {
		url         string
		credentials bool
		want        string
	}{
		{"https://a.test/1", true, ""},
		{"https://b.test/2", true, ""},
		{"https://a.test/3", false, ""},
		{"https://a.test/4", true, "from=1"},
	} {
		got, err := body(client.Do(httptest.NewRequest(http.MethodGet, step.url, nil), step.credentials))
		if err != nil || got != step.want {
			t.Errorf("%s: sent %q, %v; want %q", step.url, got, err, step.want)
		}
	}
}

func TestRequestWithoutCredentialsNeverCarriesTheCertificate(t *testing.T) {
	client, err := Open(Settings{
		Transport:  server(func(http.ResponseWriter, *http.Request) {}),
		Identities: []Identity{{For: func(origin string) bool { return origin == "https://a.test" }}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]error{"https://a.test/": ErrCertificate, "https://b.test/": nil} {
		_, err := body(client.Do(httptest.NewRequest(http.MethodGet, url, nil), false))
		if !errors.Is(err, want) || client.Identifies(url) != (want != nil) {
			t.Errorf("%s: error %v, identifies %v", url, err, client.Identifies(url))
		}
	}
}
