// Package pgdb creates and migrates the PostgreSQL schemas of Spinne's back ends.
//
// A schema holds one kind of data, and a table spinne_format that names the
// kind and its format version. Statements name their schema, so they depend on
// no setting of the application's connections.
package pgdb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNewer means that a later release wrote the schema.
var ErrNewer = errors.New("the schema was written by a newer version of Spinne")

// A Kind says what a schema is for. Its text is stored.
type Kind string

// The kinds.
const (
	Index Kind = "search index"
	State Kind = "crawl state"
)

// A Migration takes a schema from one format version to the next. One that was
// released never changes.
type Migration struct {
	// SQL is a script, in which {schema} stands for the schema.
	SQL string
	// Step, if set, does what SQL cannot. It is called after the script until it
	// reports that it is done, and each call is committed by itself, so it should do
	// a bounded part of the work and store how far it came. If the process is killed,
	// the next one to open the schema goes on. Older releases refuse it meanwhile.
	Step func(context.Context, pgx.Tx, Schema) (done bool, err error)
}

// A Format describes one kind of schema.
type Format struct {
	Kind Kind
	// Migrations[n] takes a schema from format version n to n+1, so the first
	// creates the tables and their number is the current version.
	Migrations []Migration
}

// A Schema is one that is ready for use.
type Schema struct{ name, quoted string }

// SQL returns statement with the schema's quoted name in place of each {schema}.
func (s Schema) SQL(statement string) string {
	return strings.ReplaceAll(statement, "{schema}", s.quoted)
}

// CheckName says why a schema cannot have this name.
func CheckName(name string) error {
	// PostgreSQL would silently cut a longer name, and so join two schemas.
	if name == "" || len(name) > 63 || !utf8.ValidString(name) || strings.ContainsRune(name, 0) || strings.HasPrefix(name, "pg_") {
		return fmt.Errorf("schema name %q: want 1 to 63 bytes of text that does not start with pg_", name)
	}
	return nil
}

// Open creates the schema or brings it to the current format. Any number of
// processes may do so at once. A schema that is up to date is only read, and one
// that exists and is empty needs no right to create schemas.
func Open(ctx context.Context, pool *pgxpool.Pool, name string, format Format) (Schema, error) {
	if err := CheckName(name); err != nil {
		return Schema{}, err
	}
	s := Schema{name: name, quoted: pgx.Identifier{name}.Sanitize()}
	for current := false; !current; {
		// At a stricter level, what follows the lock would not see what its last holder did.
		err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
			current, err = s.migrate(ctx, tx, format)
			return err
		})
		if err != nil {
			return Schema{}, fmt.Errorf("schema %s: %w", s.quoted, err)
		}
	}
	return s, nil
}

// lockClass is the first half of the key of the advisory lock: "Spnn".
const lockClass = 0x53706e6e

// migrate goes on until the schema is current, or a step is to be committed.
func (s Schema) migrate(ctx context.Context, tx pgx.Tx, format Format) (current bool, err error) {
	if _, err := tx.Exec(ctx, NoStall); err != nil {
		return false, err
	}
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, hashtext($2))", lockClass, s.name); err != nil {
		return false, err
	}
	version, err := s.version(ctx, tx, format)
	if err != nil {
		return false, err
	}
	for ; ; version++ {
		if done, err := s.step(ctx, tx, format, version); !done || err != nil {
			return false, err
		}
		if version == len(format.Migrations) {
			return true, nil
		}
		next := format.Migrations[version]
		script := next.SQL + "\n; UPDATE {schema}.spinne_format SET version = version + 1"
		if next.Step != nil {
			script += "; CREATE TABLE {schema}.spinne_migrating ()"
		}
		if _, err := tx.Exec(ctx, s.SQL(script)); err != nil {
			return false, err
		}
	}
}

// step takes one step of the migration to version, if any are left. An empty table
// marks that.
func (s Schema) step(ctx context.Context, tx pgx.Tx, format Format, version int) (done bool, err error) {
	var unfinished bool
	err = tx.QueryRow(ctx, "SELECT count(*) > 0 FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'spinne_migrating'", s.name).Scan(&unfinished)
	if !unfinished || err != nil {
		return true, err
	}
	if done, err := format.Migrations[version-1].Step(ctx, tx, s); !done || err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, s.SQL("DROP TABLE {schema}.spinne_migrating"))
	return true, err
}

// version returns the format version, or why the schema cannot be used. A new
// schema is set up with version 0.
func (s Schema) version(ctx context.Context, tx pgx.Tx, format Format) (int, error) {
	var exists, marked bool
	var relations int
	err := tx.QueryRow(ctx, `
		SELECT count(n.oid) > 0, count(c.oid), count(*) FILTER (WHERE c.relname = 'spinne_format') > 0
		FROM pg_catalog.pg_namespace n LEFT JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid
		WHERE n.nspname = $1`, s.name).Scan(&exists, &relations, &marked)
	switch {
	case err != nil:
		return 0, err
	case relations == 0:
		return 0, s.create(ctx, tx, format.Kind, exists)
	case !marked:
		return 0, fmt.Errorf("it holds tables of another program, not a %s; use another schema name", format.Kind)
	}
	var kind Kind
	var version int
	err = tx.QueryRow(ctx, s.SQL("SELECT kind, version FROM {schema}.spinne_format")).Scan(&kind, &version)
	switch current := len(format.Migrations); {
	case errors.Is(err, pgx.ErrNoRows), err == nil && version < 1:
		return 0, errors.New("its table spinne_format is damaged; restore the schema from a backup, or drop it and crawl again")
	case err != nil:
		return 0, err
	case kind != format.Kind:
		return 0, fmt.Errorf("it holds a %s, not a %s; use another schema name", kind, format.Kind)
	case version > current:
		return 0, fmt.Errorf("%w: it has format version %d and this program reads up to %d; upgrade the program", ErrNewer, version, current)
	}
	return version, nil
}

func (s Schema) create(ctx context.Context, tx pgx.Tx, kind Kind, exists bool) error {
	script := "CREATE TABLE {schema}.spinne_format (kind text PRIMARY KEY, version integer NOT NULL)"
	if !exists { // IF NOT EXISTS would need the right to create schemas in either case
		script = "CREATE SCHEMA {schema}; " + script
	}
	if _, err := tx.Exec(ctx, s.SQL(script)); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, s.SQL("INSERT INTO {schema}.spinne_format VALUES ($1, 0)"), string(kind))
	return err
}
