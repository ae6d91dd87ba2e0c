package crawler_test

import (
	"net/http"
	"testing"

	"go.uber.org/goleak"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/crawlertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestMemoryStore(t *testing.T) {
	crawlertest.TestStore(t, func(*testing.T) crawler.Store { return crawler.NewMemoryStorage() })
}

func TestMemoryFrontier(t *testing.T) {
	crawlertest.TestFrontier(t, func(*testing.T) crawler.Frontier { return crawler.NewMemoryStorage() })
}

func TestHTTPFetcher(t *testing.T) {
	crawlertest.TestFetcher(t, func(*testing.T) crawler.Fetcher { return crawler.NewHTTPFetcher(&http.Transport{}) })
}
