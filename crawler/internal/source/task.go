package source

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"strconv"
	"strings"

	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/internal/weburl"
)

const (
	// Unfollowed is the depth of a URL that was met on a path that the crawl does not
	// follow. Any real path is shorter, and so reopens its task.
	Unfollowed = math.MaxInt32
	// Deepest is the highest limit on the depth that a source can have.
	Deepest = Unfollowed - 2
	// LocalQueue has the tasks that are only recorded, which no host need wait for.
	LocalQueue = "-"
	// fileQueue has the files of folders, which have no host.
	fileQueue = "/"
)

// A Path is how far a URL is from a start URL.
type Path struct{ Depth, Hops int }

// Task returns the task for a URL in normal form.
func (p *Policy) Task(url, foundOn string, via Path) backend.Task {
	t := backend.Task{Key: p.Source.Key(url), Queue: LocalQueue, Depth: via.Depth, Hops: via.Hops}
	if p.Fetches(url) {
		t.Queue = cmp.Or(weburl.Host(url), fileQueue)
		if p.Source.Queues > 1 {
			t.Queue += "#" + strconv.Itoa(p.hashQueue(url, t.Key))
		}
	}
	if url == t.Key {
		url = ""
	}
	t.Payload = fmt.Appendf([]byte{ledger.PayloadFormat}, "%s\n%s", url, foundOn)
	return t
}

// ActionTask returns the task that only records a link which some software's rules refuse.
func (p *Policy) ActionTask(url, foundOn, software string) backend.Task {
	return p.Task(url, foundOn+"\n"+software, p.UnfollowedPath())
}

// UnfollowedPath is that of a link which the crawl does not follow.
func (p *Policy) UnfollowedPath() Path {
	return Path{Depth: Unfollowed, Hops: p.Source.Visits.MaxRedirects}
}

// ReadTask returns what [Policy.Task] or [Policy.ActionTask] was given.
func ReadTask(t backend.Task) (url, foundOn, software string) {
	if len(t.Payload) > 0 {
		url, foundOn, _ = strings.Cut(string(t.Payload[1:]), "\n")
		foundOn, software, _ = strings.Cut(foundOn, "\n")
	}
	return cmp.Or(url, t.Key), foundOn, software
}

// ReadQueue returns the host of a queue, and its number if it is a hash queue.
func ReadQueue(queue string) (host string, number int, hashed bool) {
	host, digits, hashed := strings.Cut(queue, "#")
	if hashed {
		number, _ = strconv.Atoi(digits)
	}
	return host, number, hashed
}

// hashQueue spreads a host's pages, unless it has a Crawl-delay or may have one.
func (p *Policy) hashQueue(url, key string) int {
	if _, known := p.Visitor.Forbids(url); !known || p.Visitor.CrawlDelay(url) > 0 {
		return 0
	}
	h := fnv.New32a()
	h.Write([]byte(key))
	atOnce := p.Visitor.Pacer.Ruled(weburl.Host(url), p.Visitor.Allowance).AtOnce
	return int(h.Sum32()>>1) % min(p.Source.Queues, atOnce)
}

// Queue adds tasks, if there are any, to the run's frontier.
func (p *Policy) Queue(ctx context.Context, frontier backend.Frontier, tasks []backend.Task) error {
	if len(tasks) == 0 {
		return nil
	}
	return frontier.Add(ctx, p.Run, tasks)
}
