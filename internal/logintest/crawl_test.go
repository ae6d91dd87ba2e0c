package logintest

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/sqlitestore"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const wrongPassword = "wr0ng-d0nkey-cell"

// A source keeps its index, state and log over several crawls.
type source struct {
	*testing.T
	start   string
	index   *index.Memory
	storage *sqlitestore.Storage
	data    string
	log     bytes.Buffer
}

func newSource(t *testing.T, start string) *source {
	s := &source{T: t, start: start, index: index.NewMemory(), data: t.TempDir()}
	var err error
	if s.storage, err = sqlitestore.Open(t.Context(), filepath.Join(s.data, "state.db")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.storage.Close() })
	return s
}

func login(m auth.Method) crawler.Option { return crawler.WithLogin(auth.Login{Method: m}) }

// midway calls f while a crawl has most pages still to fetch, and holds up all
// workers until it returns.
func midway(f func()) crawler.Option {
	var pages atomic.Int32
	done := make(chan struct{})
	return crawler.WithDocumentHook(func(_ context.Context, _ *index.Document) error {
		switch n := pages.Add(1); {
		case n == 10:
			f()
			close(done)
		case n > 10:
			<-done
		}
		return nil
	})
}

// run crawls with eight workers, and checks that no secret has got out.
func (s *source) run(options ...crawler.Option) (*crawler.Report, error) {
	s.Helper()
	c, err := crawler.New("site", append([]crawler.Option{
		crawler.WithStartURLs(s.start),
		crawler.WithIndexer(s.index),
		crawler.WithStorage(s.storage),
		crawler.WithAccess(crawler.Access{Default: []acl.Principal{"staff"}}),
		crawler.WithPace(crawler.Pace{Workers: 8, PerHost: 8, Delay: new(time.Duration(0))}),
		crawler.WithRequests(crawler.Requests{Retries: new(0)}),
		crawler.WithLogger(slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))),
	}, options...)...)
	if err != nil {
		s.Fatal(err)
	}
	report, err := c.Run(s.Context(), crawler.Full())
	places := map[string]string{"the log": s.log.String(), "the results": fmt.Sprintf("%+v %v %#v %#v", report, err, err, options)}
	files, _ := filepath.Glob(filepath.Join(s.data, "state.db*"))
	for _, file := range files {
		data, _ := os.ReadFile(file) // one is a folder
		places[file] = string(data)
	}
	basic := base64.StdEncoding.EncodeToString([]byte(testenv.User + ":" + testenv.Password))
	for place, text := range places {
		for _, secret := range []string{testenv.Password, clientSecret, wrongPassword, basic} {
			if strings.Contains(text, secret) {
				s.Errorf("%s is in %s", secret, place)
			}
		}
	}
	return report, err
}

// crawl expects a run after which the index has every page, and nothing else.
func (s *source) crawl(options ...crawler.Option) *crawler.Report {
	s.Helper()
	report, err := s.run(options...)
	if err != nil || report.Status != crawler.StatusComplete || report.Failed > 0 {
		s.Fatalf("%v: %+v\n%s", err, report, &s.log)
	}
	s.hasEveryPage()
	return report
}

// refused expects a run that ends as a failed login, names the step and deletes nothing.
func (s *source) refused(step string, options ...crawler.Option) {
	s.Helper()
	report, err := s.run(options...)
	if !errors.Is(err, crawler.ErrLoginFailed) || !strings.Contains(err.Error(), step) || report.Status != crawler.StatusFailed {
		s.Errorf("want a failed login that names %q; got %v: %+v", step, err, report)
	}
	s.Log(err)
	s.hasEveryPage()
}

func (s *source) hasEveryPage() {
	s.Helper()
	var all strings.Builder
	for doc, err := range s.index.ScanUnrestricted(s.Context(), "site") {
		if err != nil {
			s.Fatal(err)
		}
		if all.WriteString(doc.Text); !strings.Contains(doc.Text, "Confidential") {
			s.Errorf("%s is no page of the site: %.200q", doc.URL, doc.Text)
		}
	}
	for n := range testenv.Pages {
		if !strings.Contains(all.String(), testenv.Text(n)) {
			s.Errorf("page %d is not in the index", n)
		}
	}
}
