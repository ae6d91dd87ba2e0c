package elements_test

import (
	"compress/gzip"
	"context"
	"flag"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/testenv"
)

var every = flag.Int("every", 20, "compare every nth article, and a tenth as many of the manuals' pages")

var run = regexp.MustCompile(`[\pL\pN]+`)

// words returns the distinct words of a text, in lower case since CSS may change that.
func words(text string) map[string]bool {
	all := map[string]bool{}
	for _, w := range run.FindAllString(strings.ToLower(strings.ReplaceAll(text, "\u00ad", "")), -1) {
		all[w] = true
	}
	return all
}

// A tally counts, page by page, the distinct words of the browser's text, and those
// of them that the extractor lacks: it has them within a longer word, in pieces, or not at all.
type tally struct{ pages, words, glued, split, lost int }

func (c *tally) add(t *testing.T, name, browser, extracted string) {
	theirs, ours := words(browser), words(extracted)
	var onlyOurs strings.Builder
	for w := range ours {
		if !theirs[w] {
			onlyOurs.WriteString(w + " ")
		}
	}
	letters := strings.Join(run.FindAllString(strings.ToLower(extracted), -1), "")
	c.pages++
	c.words += len(theirs)
	for w := range theirs {
		switch {
		case ours[w]:
		case strings.Contains(onlyOurs.String(), w):
			c.glued++
			t.Logf("%s: glued %q", name, w)
		case strings.Contains(letters, w):
			c.split++
			t.Logf("%s: split %q", name, w)
		default:
			c.lost++
			t.Logf("%s: lost %q", name, w)
		}
	}
}

func readPage(t *testing.T, path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		t.Error(err)
		return nil
	}
	defer file.Close()
	var r io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if r, err = gzip.NewReader(file); err != nil {
			t.Error(err)
			return nil
		}
	}
	body, err := io.ReadAll(r)
	if err != nil {
		t.Error(err)
	}
	return body
}

func isPage(path string) bool { return strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".html") }

// serve gives a browser the pages below root and their style sheets, and lets it load nothing else.
func serve(t *testing.T, root string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox allow-same-origin; default-src 'none'; style-src 'self' 'unsafe-inline'")
		if !isPage(r.URL.Path) {
			http.FileServer(http.Dir(root)).ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(readPage(t, filepath.Join(root, r.URL.Path)))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func compare(tab context.Context, t *testing.T, root string, nth int) (c tally) {
	site, seen := serve(t, root), 0
	extractor, err := extract.New(extract.WithSettings(extract.Settings{IgnoreGoogleOff: true})) // as a browser does
	if err != nil {
		t.Fatal(err)
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !isPage(path) {
			return err
		}
		seen++
		if seen%nth != 0 {
			return nil
		}
		if err := chromedp.Do(tab, chromedp.Navigate(site+"/"+path)); err != nil {
			return err
		}
		shown, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
		if err != nil {
			return err
		}
		res, err := extractor.Extract(tab, &extract.Input{MediaType: "text/html", Charset: "utf-8", Body: readPage(t, filepath.Join(root, path))})
		if err == nil {
			c.add(t, path[:min(len(path), 30)], shown, res.Text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWordsAgainstChromium(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	sets := []struct {
		name, root string
		nth        int
	}{
		{"articles", testenv.Data(t, "articles/html"), *every},
		{"PostgreSQL", testenv.PostgreSQLManual(t), 10 * *every},
		{"Python", testenv.PythonManual(t), 10 * *every},
	}
	tab, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Chromium(t)),
		chromedp.NoSandbox, chromedp.StartTimeout(time.Minute), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer cancel()
	tab, cancel = chromedp.NewContext(tab)
	defer cancel()
	for _, set := range sets {
		t.Run(set.name, func(t *testing.T) {
			c := compare(tab, t, set.root, set.nth)
			t.Logf("%+v", c)
			if c.words == 0 || 1000*(c.glued+c.lost) > c.words || 100*c.split > c.words {
				t.Error("too many words differ")
			}
		})
	}
}
