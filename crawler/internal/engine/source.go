// Package engine takes a source through its runs: it opens one (open.go), hands its
// tasks to workers (queues.go, dispatch.go, job.go), commits what they found (commit.go), and
// then settles and sweeps. In a cluster, member.go and cluster.go say which process
// does which of these.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/access"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/sitemaps"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// A Source is a crawler's checked settings. They do not change once it is in use.
type Source struct {
	Name    string
	Log     *slog.Logger
	Storage backend.Storage
	Indexer index.Indexer

	// Starts are in normal form.
	Starts, Sitemaps []string
	// Complete says that a run is to find every page, and FollowsLinks how.
	Complete, FollowsLinks bool
	Scope                  scope.Scope
	Metadata               scope.Metadata
	BelowStartPaths        bool

	// Folder is where file sitemaps may be.
	Folder                                 string
	NoDiscovery, TypeFromField, SkipByDate bool

	// Protected says that the source has a login.
	Protected bool
	Policy    access.Policy
	// DecideACL is the application's function, if it has one.
	DecideACL func(ctx context.Context, url string, fields field.List, proposed acl.ACL) (acl.ACL, error)
	Visits    visit.Settings
	Guard     page.Guard
	Sweep     page.Sweep
	Mappings  page.Mappings

	Workers, Queues, MaxDepth, MaxPages, SitemapDepth int
	MaxTime                                           time.Duration

	// Fingerprint has the settings whose change takes a full run, Plan those that an
	// unfinished run must share to be resumed, and Terms those that a cluster must.
	Fingerprint ledger.Fingerprint
	Plan        string
	Terms       ledger.Terms

	// Use marks the fetcher as in use, and Trace is called around each run.
	Use   func() (done func())
	Trace func(context.Context, backend.Kind) (context.Context, func(*ledger.Report))
	// Hook may change or drop a document, and Observe is told each stored outcome.
	// Both may be nil.
	Hook    func(context.Context, *index.Document) page.Outcome
	Observe func(p *page.Page, run int64)

	crawling, purging atomic.Pointer[run]
	// Shared is set once a run has found the storage to be a cluster's.
	Shared atomic.Bool
}

// Options change one run.
type Options struct {
	Full, Dry, AllowMassDelete bool
	// Resumes, in a cluster, is the number of the only run that is wanted.
	Resumes int64
}

// The errors that package crawler explains.
var (
	ErrStop        = errors.New("the run was stopped")
	ErrPause       = errors.New("the run was paused")
	ErrUnreachable = errors.New("no start URL or sitemap works")
)

// Reader returns a ledger that cannot write the index.
func (c *Source) Reader() *ledger.Ledger { return &ledger.Ledger{Source: c.Name, Store: c.Storage} }

// Homes returns the configured URLs that are on web servers.
func (c *Source) Homes() []string {
	return slices.DeleteFunc(slices.Concat(c.Starts, c.Sitemaps), sitemaps.IsFile)
}

// Areas returns the default scope, without what runs add to it.
func (c *Source) Areas() []scope.Area {
	var areas []scope.Area
	if len(c.Starts) == 0 {
		for _, url := range c.Homes() {
			areas = append(areas, scope.HostOf(url))
		}
	}
	for _, url := range c.Starts {
		areas = append(areas, c.areaOf(url))
	}
	return areas
}

func (c *Source) areaOf(start string) scope.Area {
	if c.BelowStartPaths {
		return scope.FolderOf(start)
	}
	return scope.HostOf(start)
}

// Distinct removes the URLs whose key an earlier one has.
func Distinct(urls []string, key func(string) string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(urls, func(url string) bool {
		twice := seen[key(url)]
		seen[key(url)] = true
		return twice
	})
}

// ScopeWith returns the scope with what runs have added to it.
func (c *Source) ScopeWith(origins map[string]ledger.Origin) scope.Scope {
	var areas []scope.Area
	for _, url := range slices.Concat(c.Starts, c.Sitemaps) {
		areas = append(areas, origins[url].Areas...)
	}
	return c.Scope.With(areas...)
}

func (c *Source) slot(kind backend.Kind) *atomic.Pointer[run] {
	if kind == backend.KindPurge {
		return &c.purging
	}
	return &c.crawling
}
