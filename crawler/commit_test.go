package crawler_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spinne/spinne/acl"
	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/crawlertest"
	"github.com/spinne/spinne/index"
)

func TestTheTargetOfAListedRedirectIsNeverWrittenWithoutItsACL(t *testing.T) {
	scenario(t, func(w *world) {
		w.page("/", "/old")
		w.Set("/old", crawlertest.Redirect("/new"))
		w.page("/new")
		w.Set("/sitemap.xml", crawlertest.File("application/xml", `<urlset xmlns:m="tag:mindbreeze.com,2008:/indexing/interface">
			<url><loc>/old</loc><m:acl><m:grant>board</m:grant></m:acl></url></urlset>`))
		w.with(crawler.WithSitemaps(origin+"/sitemap.xml"), crawler.WithAccess(crawler.Access{Default: []acl.Principal{acl.Everyone}}),
			crawler.WithDocumentHook(func(_ context.Context, doc *index.Document) error {
				if doc.Key == origin+"/new" && doc.ACL.Admits(acl.NewReader()) {
					w.Error("the target is written for everyone")
				}
				return nil
			}))
		w.run()
		w.wantVisible("/ /new", "board")
	})
}

func TestWorkersDoNotWaitForMemoryThatABatchHolds(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(40)
		for i := range 40 {
			w.Set(fmt.Sprint("/p", i), crawlertest.HTML("Long", strings.Repeat("word ", 20_000)))
		}
		w.with(crawler.WithLimits(crawler.Limits{MemoryBytes: 700_000}), crawler.WithPace(crawler.Pace{Workers: 2, Delay: new(time.Duration(0))}))
		w.equal("the time spent waiting", w.run().Duration, time.Duration(0))
	})
}
