package testenv

import (
	"sync"
	"testing"
)

// shared holds what ends the servers that outlive a test.
var shared struct {
	sync.Mutex
	inMain  bool
	closers []func()
}

// A Main runs a package's tests, as a *testing.M does.
type Main struct{ m *testing.M }

// WithSharedServers lets a package's tests use [SharedPostgres] and its like.
// In TestMain:
//
//	goleak.VerifyTestMain(testenv.WithSharedServers(m))
func WithSharedServers(m *testing.M) Main { return Main{m} }

// Run runs the tests and then stops the servers that they shared.
func (m Main) Run() int {
	shared.inMain = true
	code := m.m.Run()
	for _, closeServer := range shared.closers {
		closeServer()
	}
	return code
}

// share returns *server, which the first caller starts.
func share[S any](tb testing.TB, server **S, start func() (*S, func())) *S {
	tb.Helper()
	shared.Lock()
	defer shared.Unlock()
	if !shared.inMain {
		tb.Fatal("a shared server needs testenv.WithSharedServers in TestMain")
	}
	if *server == nil {
		s, closeServer := start()
		*server, shared.closers = s, append(shared.closers, closeServer)
	}
	return *server
}
