// Package migration carries to a back end whom to tell how far a migration is.
package migration

import "context"

type key struct{}

// WithReport returns a context in which [Report] calls report.
func WithReport(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, key{}, report)
}

// Report says that so many of an index's documents are in the new format.
func Report(ctx context.Context, done, total int) {
	if report, _ := ctx.Value(key{}).(func(done, total int)); report != nil && total > 0 {
		report(done, total)
	}
}
