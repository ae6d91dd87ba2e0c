package index

import (
	"context"

	"github.com/spinne/spinne/index/internal/migration"
)

// WithMigrationProgress returns a context for opening an index. If the index has
// an older format, opening it migrates it, and calls report again and again with
// the number of documents done and that of all. Otherwise report is not called.
func WithMigrationProgress(ctx context.Context, report func(done, total int)) context.Context {
	return migration.WithReport(ctx, report)
}
