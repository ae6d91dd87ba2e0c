package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Postgres is a PostgreSQL server on loopback.
type Postgres struct {
	// DSN is the URL of the database "postgres", for a superuser with no password.
	DSN string
	// Bin is the folder of the server's programs, such as psql and pg_dump.
	Bin string

	dir, address string
	settings     []string
	daemon       *daemon
	names        atomic.Int64
}

// StartPostgres starts a server that runs until the test ends, which takes
// about a second. Settings have the form "name=value". Unless they say
// "fsync=on", a commit survives a crash of the server but not of the machine.
func StartPostgres(tb testing.TB, settings ...string) *Postgres {
	tb.Helper()
	p := newPostgres(tb, settings)
	tb.Cleanup(p.close)
	return p
}

var sharedPostgres *Postgres

// SharedPostgres returns the one server of this package's tests. It needs
// [WithSharedServers].
func SharedPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	return share(tb, &sharedPostgres, func() (*Postgres, func()) {
		p := newPostgres(tb, nil)
		return p, p.close
	})
}

func postgresFolder(tb testing.TB) string {
	tb.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	for _, candidate := range append([]string{"/usr/lib/postgresql/15/bin/initdb", "initdb"}, debian...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Dir(path)
		}
	}
	Missing(tb, "install PostgreSQL (Debian: postgresql-15)")
	return ""
}

func newPostgres(tb testing.TB, settings []string) *Postgres {
	tb.Helper()
	p := &Postgres{Bin: postgresFolder(tb), address: ClosedAddress(tb), settings: settings}
	p.DSN = p.dsn("postgres")
	if err := p.create(); err != nil {
		p.close()
		tb.Fatal(err)
	}
	return p
}

func (p *Postgres) dsn(database string) string {
	return "postgres://spinne@" + p.address + "/" + database + "?sslmode=disable"
}

func (p *Postgres) create() (err error) {
	// Another user cannot enter a test's TempDir.
	if p.dir, err = os.MkdirTemp("", "spinne-postgres"); err != nil {
		return err
	}
	if err := handOver(p.dir); err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(p.Bin, "initdb"), "-D", "data", "-U", "spinne", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	cmd.Dir = p.dir
	dropRoot(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return p.start()
}

func (p *Postgres) start() error {
	host, port, err := net.SplitHostPort(p.address)
	if err != nil {
		return err
	}
	args := []string{"-D", "data", "-h", host, "-p", port, "-k", "", "-c", "fsync=off", "-c", "max_connections=200"}
	for _, s := range p.settings {
		args = append(args, "-c", s)
	}
	cmd := exec.Command(filepath.Join(p.Bin, "postgres"), args...)
	dropRoot(cmd)
	p.daemon, err = startDaemon(cmd, p.dir, func() error { return p.exec("SELECT") })
	return err
}

func (p *Postgres) exec(sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, p.DSN)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

func (p *Postgres) close() {
	p.Crash()
	_ = os.RemoveAll(p.dir) // it is a temporary folder
}

// Stop ends all sessions and shuts the server down in good order.
func (p *Postgres) Stop() { p.daemon.stop(syscall.SIGINT) }

// Crash ends the server at once. Its next start replays the log.
func (p *Postgres) Crash() { p.daemon.stop(syscall.SIGQUIT) }

// Start starts a server that was stopped, at its old address.
func (p *Postgres) Start(tb testing.TB) {
	tb.Helper()
	if err := p.start(); err != nil {
		tb.Fatal(err)
	}
}

// Restart stops the server and starts it again.
func (p *Postgres) Restart(tb testing.TB) {
	tb.Helper()
	p.Stop()
	p.Start(tb)
}

// Schema returns a name that no schema on this server has had. It costs nothing.
func (p *Postgres) Schema() string { return fmt.Sprint("test_", p.names.Add(1)) }

// Database creates an empty database and returns its URL.
func (p *Postgres) Database(tb testing.TB) string {
	tb.Helper()
	name := p.Schema()
	if err := p.exec("CREATE DATABASE " + name); err != nil {
		tb.Fatal(err)
	}
	return p.dsn(name)
}

// Pool returns a pool for dsn that is closed when the test ends.
func Pool(tb testing.TB, dsn string) *pgxpool.Pool {
	tb.Helper()
	pool, err := pgxpool.New(context.Background(), dsn)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(pool.Close)
	return pool
}
