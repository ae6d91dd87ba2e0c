package pgdb_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/spinne/spinne/internal/pgdb"
	"github.com/spinne/spinne/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(testenv.WithSharedServers(m)) }

func format(version int) pgdb.Format {
	return pgdb.Format{Kind: pgdb.Index, Migrations: []pgdb.Migration{
		{SQL: "CREATE TABLE {schema}.t (n integer); INSERT INTO {schema}.t VALUES (1)"},
		{SQL: "UPDATE {schema}.t SET n = n + 10"},
		{SQL: "UPDATE {schema}.t SET n = 0; SELECT 1/0"},
	}[:version]}
}

func TestEachMigrationRunsOnceWhenProcessesStartTogether(t *testing.T) {
	server := testenv.StartPostgres(t, "default_transaction_isolation=serializable")
	const name = `Odd "name"; --`
	for version, want := range []int{1, 11} {
		var group errgroup.Group
		for range 8 {
			pool := testenv.Pool(t, server.DSN)
			group.Go(func() error {
				_, err := pgdb.Open(t.Context(), pool, name, format(version+1))
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		server.Crash()
		server.Start(t)
		pool := testenv.Pool(t, server.DSN)
		if _, err := pgdb.Open(t.Context(), pool, name, format(3)); err == nil {
			t.Fatal("a migration that fails gave no error")
		}
		schema, err := pgdb.Open(t.Context(), pool, name, format(version+1))
		if err != nil {
			t.Fatal(err)
		}
		var got int
		if err := pool.QueryRow(t.Context(), schema.SQL("SELECT sum(n) FROM {schema}.t")).Scan(&got); err != nil || got != want {
			t.Errorf("version %d: got %d, %v; want %d", version+1, got, err, want)
		}
	}
}

func TestAMigrationInGoGoesOnWhereItStopped(t *testing.T) {
	pool := testenv.Pool(t, testenv.SharedPostgres(t).Database(t))
	open := func(f pgdb.Format) error {
		_, err := pgdb.Open(t.Context(), pool, "s", f)
		return err
	}
	if err := open(format(1)); err != nil {
		t.Fatal(err)
	}
	var seen []int
	killed, f := errors.New("killed"), format(2)
	f.Migrations[1].Step = func(ctx context.Context, tx pgx.Tx, s pgdb.Schema) (bool, error) {
		var n int
		err := tx.QueryRow(ctx, s.SQL("UPDATE {schema}.t SET n = n + 1 RETURNING n")).Scan(&n)
		seen = append(seen, n)
		if len(seen) == 3 {
			err = killed
		}
		return n == 15, err
	}
	if err := open(f); !errors.Is(err, killed) {
		t.Fatalf("got %v, want the step's error", err)
	}
	if err := open(format(1)); !errors.Is(err, pgdb.ErrNewer) {
		t.Errorf("an older release gets %v, want a refusal", err)
	}
	if err := errors.Join(open(f), open(f)); err != nil || !slices.Equal(seen, []int{12, 13, 14, 14, 15}) {
		t.Errorf("the steps saw %v, want only the failed one repeated; %v", seen, err)
	}
}

func TestSchemasThatCannotBeUsed(t *testing.T) {
	pool := testenv.Pool(t, testenv.SharedPostgres(t).Database(t))
	for _, name := range []string{"used", "damaged"} {
		if _, err := pgdb.Open(t.Context(), pool, name, format(2)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := pool.Exec(t.Context(), "CREATE TABLE public.orders (); DELETE FROM damaged.spinne_format"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name   string
		format pgdb.Format
		want   string
	}{
		{"used", format(1), "format version 2 and this program reads up to 1"},
		{"used", pgdb.Format{Kind: pgdb.State}, "holds a search index, not a crawl state"},
		{"public", format(1), "another program"},
		{"damaged", format(2), "is damaged"},
		{strings.Repeat("x", 64), format(1), "1 to 63 bytes"},
	} {
		_, err := pgdb.Open(t.Context(), pool, c.name, c.format)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, pgdb.ErrNewer) != strings.Contains(c.want, "reads up to") {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestAnEmptySchemaNeedsNoRightToCreateSchemas(t *testing.T) {
	dsn := testenv.SharedPostgres(t).Database(t)
	if _, err := testenv.Pool(t, dsn).Exec(t.Context(), "DROP ROLE IF EXISTS app; CREATE ROLE app LOGIN; CREATE SCHEMA given AUTHORIZATION app"); err != nil {
		t.Fatal(err)
	}
	pool := testenv.Pool(t, dsn+"&user=app")
	if _, err := pgdb.Open(t.Context(), pool, "given", format(2)); err != nil {
		t.Error(err)
	}
	if _, err := pgdb.Open(t.Context(), pool, "other", format(2)); err == nil {
		t.Error("the role could create a schema")
	}
	if _, err := pool.Exec(t.Context(), "DROP SCHEMA given CASCADE"); err != nil {
		t.Error(err)
	}
}
