// Package sourcetest gives the tests of the engine's parts a policy to decide by.
package sourcetest

import (
	"testing"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/backend"
	"github.com/spinne/spinne/crawler/internal/access"
	"github.com/spinne/spinne/crawler/internal/ledger"
	"github.com/spinne/spinne/crawler/internal/pace"
	"github.com/spinne/spinne/crawler/internal/scope"
	"github.com/spinne/spinne/crawler/internal/source"
	"github.com/spinne/spinne/crawler/internal/visit"
	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/internal/pattern"
)

const (
	// Origin is the one that is in scope. Its page /list is follow-only.
	Origin = "https://example.com"
	// Run is the number of the run, and of its epoch.
	Run = 7
)

// Policy returns that of a complete crawl by links, to a depth of 3, after change has
// had its say. change may be nil.
func Policy(t *testing.T, change func(*source.Settings, *ledger.RunState)) *source.Policy {
	t.Helper()
	followOnly, err := pattern.CompileSet([]string{".*/list"})
	if err != nil {
		t.Fatal(err)
	}
	s := &source.Settings{
		Name: "test", Starts: []string{Origin + "/"}, Complete: true, FollowsLinks: true, MaxDepth: 3, Queues: 1,
		Scope:  scope.Scope{FollowOnly: followOnly, Traps: scope.Traps{Bytes: 1000, Segments: 32, Repeats: 3}}.With(scope.HostOf(Origin + "/")),
		Access: access.Policy{Default: acl.Public()},
		Visits: visit.Settings{Extractor: extract.Default(), Pacer: &pace.Pacer{}, MaxRedirects: 5, URLs: visit.URLs{MaxBytes: 1000}},
	}
	state := ledger.RunState{Report: ledger.Report{Source: s.Name, Kind: backend.KindCrawl, Number: Run}}
	if change != nil {
		change(s, &state)
	}
	return source.NewPolicy(t.Context(), s, visit.New(s.Visits), ledger.State{Epoch: Run, Origins: map[string]ledger.Origin{}}, state, false)
}
