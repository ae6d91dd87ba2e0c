package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/spinne/spinne/crawler/internal/page"
)

// RecomputeACL gives a document that is not being visited its current ACL.
func (e *Edit) RecomputeACL(ctx context.Context, rules *page.Rules) error {
	e.Write = rules.RecomputeACL(&e.After)
	return ctx.Err() // which the application's function may have returned for an answer
}

// PropagateListings gives the targets of redirects, by their keys, the listings
// that they inherit, and the ACLs that follow from those.
func (l *Ledger) PropagateListings(ctx context.Context, rules *page.Rules, inherited map[string][]page.Listing) error {
	_, err := l.ReviseKeys(ctx, slices.Sorted(maps.Keys(inherited)), func(e *Edit) (bool, error) {
		if !e.After.Inherit(inherited[e.After.Key]) {
			return false, nil
		}
		return true, e.RecomputeACL(ctx, rules)
	})
	return err
}
