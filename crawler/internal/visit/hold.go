package visit

import (
	"fmt"
	"sync"
	"time"

	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/internal/weburl"
)

// holds has the hosts that have asked for a longer rest than the run waits for.
type holds struct {
	mu    sync.Mutex
	hosts map[string]hold
}

type hold struct {
	until   time.Time
	outcome page.Outcome
}

func (h *holds) add(url string, status int, d time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.hosts == nil {
		h.hosts = map[string]hold{}
	}
	detail := fmt.Sprintf("it was not requested, because its host answered %d and asked to wait %v", status, d)
	h.hosts[weburl.Host(url)] = hold{time.Now().Add(d), page.Outcome{Reason: page.HTTPError, Detail: detail, Status: status, Throttled: true}}
}

// of returns the outcome of a URL whose host is held, or the zero outcome.
func (h *holds) of(url string) page.Outcome {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.hosts) == 0 {
		return page.Outcome{}
	}
	if held := h.hosts[weburl.Host(url)]; time.Now().Before(held.until) {
		return held.outcome
	}
	return page.Outcome{}
}
