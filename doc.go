// Package spinne is the overview of a library that keeps a search index equal to
// a set of web sites, permissions included. It has no code.
//
// An application makes one crawler for each source, gives it an index and a
// place for its state, and calls Run whenever the index should catch up:
//
//	idx, err := sqliteindex.Open(ctx, "data/index.db")
//	state, err := sqlitestore.Open(ctx, "data/state.db")
//	c, err := crawler.New("handbook",
//		crawler.WithStartURLs("https://intranet.example.com/"),
//		crawler.WithIndexer(idx),
//		crawler.WithStorage(state),
//	)
//	report, err := c.Run(ctx)
//	result, err := idx.Search(ctx, index.Query{Text: "holiday", Match: index.MatchBest, Principals: []acl.Principal{"staff"}})
//
// The first run indexes everything, and later ones what changed. A page that
// fails keeps its document, a reader finds only what a document's ACL admits, and
// the crawler can say why any URL is missing.
//
// # Packages
//
// Each of these is useful alone:
//
//   - [github.com/spinne/spinne/crawler] runs, purges and explains. Start here.
//   - [github.com/spinne/spinne/index] has documents, and the interfaces to write and search them.
//   - [github.com/spinne/spinne/acl] says who may read a document.
//   - [github.com/spinne/spinne/extract] makes text, fields and links of HTML, XML and plain text.
//   - [github.com/spinne/spinne/auth] logs in.
//   - [github.com/spinne/spinne/robots] reads robots.txt and robots meta tags.
//   - [github.com/spinne/spinne/sitemap] reads sitemaps and feeds as a stream.
//
// Whatever needs a large dependency is an adapter in a folder below one of them,
// such as index/sqliteindex, extract/pdf, auth/kerberos or crawler/browser. A
// program links only the adapters that it imports.
//
// The manual is in the docs folder, and examples/spinne is a complete tool.
package spinne
