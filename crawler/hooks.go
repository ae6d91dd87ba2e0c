package crawler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler/internal/page"
	"github.com/spinne/spinne/index"
	"github.com/spinne/spinne/index/field"
)

// connect gives the engine the settings that need no check, and the application's
// functions.
func (c *Crawler) connect() {
	s, cfg := &c.source, &c.cfg
	c.engine.Source = s
	s.Log, s.Storage, s.Indexer = cfg.logger.With("source", s.Name), cfg.storage, cfg.indexer
	s.Complete, s.FollowsLinks = cfg.mode.complete(), cfg.mode.followsLinks()
	s.Folder, s.NoDiscovery, s.TypeFromField = cfg.sitemapRules.Folder, cfg.sitemapRules.NoDiscovery, cfg.sitemapRules.TypeFromExtension
	s.SkipByDate, s.Visits.MixedACLs = cfg.skipByDate, cfg.access.mixed()
	s.Fingerprint, s.Plan, s.Terms = c.fingerprint(), c.plan(), c.terms()
	s.Protected, s.Use, s.Trace = c.fetchers.protected, c.fetchers.use, c.traceRun
	if decide := cfg.access.Func; decide != nil {
		s.DecideACL = func(ctx context.Context, url string, fields field.List, proposed acl.ACL) (acl.ACL, error) {
			return decide(ctx, AccessSubject{URL: url, Fields: fields, ACL: proposed})
		}
	}
	if len(cfg.hooks) > 0 {
		s.Hook = c.callHooks
	}
	if len(cfg.observers) > 0 {
		s.Observe = c.observe
	}
}

func (c *Crawler) callHooks(ctx context.Context, doc *index.Document) (o page.Outcome) {
	defer func() {
		if p := recover(); p != nil {
			o = page.Outcome{Reason: page.ExtractFailed, Detail: page.Line(fmt.Sprint("the application's document hook panicked: ", p), 500)}
		}
	}()
	for _, hook := range c.cfg.hooks {
		if err := callHook(ctx, hook, doc); errors.Is(err, ErrDrop) {
			return page.Outcome{Reason: page.Dropped, Detail: page.Line(err.Error(), 500)}
		} else if err != nil {
			return page.Outcome{Reason: page.ExtractFailed, Detail: page.Line("the application's document hook failed: "+err.Error(), 500)}
		}
	}
	return o
}

// callHook drops the sections and the template if the hook has changed the text under
// them. They would point at other words, and a fragment may spell words that were taken out.
func callHook(ctx context.Context, hook DocumentHook, doc *index.Document) error {
	text, sections, template := doc.Text, slices.Clone(doc.Sections), slices.Clone(doc.Template)
	err := hook(ctx, doc)
	if strings.HasPrefix(doc.Text, text) {
		return err
	}
	if slices.Equal(doc.Sections, sections) {
		doc.Sections = nil
	}
	if slices.Equal(doc.Template, template) {
		doc.Template = nil
	}
	return err
}

func (c *Crawler) observe(p *page.Page, run int64) {
	o := changed(p, run)
	for _, observe := range c.cfg.observers {
		observe(o)
	}
}
