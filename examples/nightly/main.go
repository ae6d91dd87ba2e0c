// Nightly is a service: it crawls a site behind a login form each night, and
// serves search by permission. Staff may read the site, but only a team its
// pages below /teams/NAME/.
//
//	export CRAWLER_PASSWORD=...
//	go run ./examples/nightly https://intranet.example.com/ https://intranet.example.com/login
//	curl -H 'X-Groups: staff' 'http://127.0.0.1:8486/search?q=holiday'
//
// It believes the X-Groups header, so it listens on loopback, for a proxy that
// logs users in and sets that header on every request.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/auth"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/schedule"
	"github.com/spinne/spinne/crawler/sqlitestore"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/sqliteindex"
)

func main() {
	password := auth.Secret(os.Getenv("CRAWLER_PASSWORD"))
	if len(os.Args) != 3 || password == "" {
		log.Fatal("usage: CRAWLER_PASSWORD=... nightly START-URL LOGIN-URL")
	}
	if err := serve(os.Args[1], os.Args[2], password); err != nil {
		log.Fatal(err)
	}
}

func serve(startURL, loginURL string, password auth.Secret) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	idx, err := sqliteindex.Open(ctx, "nightly-data/index.db")
	if err != nil {
		return err
	}
	defer idx.Close()
	state, err := sqlitestore.Open(ctx, "nightly-data/state.db")
	if err != nil {
		return err
	}
	defer state.Close()
	c, err := newCrawler(startURL, loginURL, password, crawler.WithIndexer(idx), crawler.WithStorage(state))
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("GET /search", search(idx))
	server := &http.Server{Addr: "127.0.0.1:8486", Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() { served <- server.ListenAndServe(); stop() }()
	err = errors.Join(crawlNightly(ctx, c), server.Close())
	if cause := <-served; !errors.Is(cause, http.ErrServerClosed) {
		return cause
	}
	return err
}

func newCrawler(startURL, loginURL string, password auth.Secret, more ...crawler.Option) (*crawler.Crawler, error) {
	return crawler.New("intranet", append(more,
		crawler.WithStartURLs(startURL),
		crawler.WithLogin(auth.Login{Method: auth.Form{
			URL:     loginURL,
			Fields:  map[string]string{"user": "crawler"},
			Secrets: map[string]auth.Secret{"password": password},
		}}),
		crawler.WithAccess(crawler.Access{
			Default: []acl.Principal{"staff"},
			Rules:   []acl.Rule{{Action: acl.Grant, Principal: "team-$1", Pattern: `.*/teams/([^/]+)/.*`}},
		}),
		crawler.WithLogger(slog.Default()),
	)...)
}

// crawlNightly keeps the index true until ctx ends.
func crawlNightly(ctx context.Context, c *crawler.Crawler) error {
	s, err := schedule.New(schedule.WithLogger(slog.Default()))
	if err != nil {
		return err
	}
	if err := s.Set(c, schedule.Plan{Incremental: "0 2 * * *"}); err != nil {
		return err
	}
	// A new service should not be empty until two o'clock. And after a refused login
	// the scheduler waits to be told: here a restart means that the password is mended.
	times, err := c.Times(ctx)
	if err == nil && (times.First.IsZero() || times.LoginFailed) {
		err = s.Start(ctx, c.Source(), schedule.Request{})
	}
	if err != nil {
		return err
	}
	return s.Run(ctx)
}

// search answers ?q=WORDS with the URLs that the reader's groups may see.
func search(idx index.Searcher) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := index.Query{Text: r.FormValue("q"), Match: index.MatchBest}
		for group := range strings.SplitSeq(r.Header.Get("X-Groups"), ",") {
			query.Principals = append(query.Principals, acl.Principal(group))
		}
		result, err := idx.Search(r.Context(), query)
		if err != nil {
			slog.Error("searching", "error", err)
			http.Error(w, "the search failed", http.StatusInternalServerError)
			return
		}
		urls := []string{}
		for _, hit := range result.Hits {
			urls = append(urls, hit.URL)
		}
		w.Header().Set("Cache-Control", "no-store") // the answer is for one reader
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(urls); err != nil {
			slog.Warn("answering", "error", err)
		}
	}
}
