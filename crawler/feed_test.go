package crawler_test

import (
	"testing"
	"time"

	ct "github.com/spinne/spinne/crawler/crawlertest"
)

func TestEditArrivesThoughTheFeedKeepsItsPubDate(t *testing.T) {
	scenario(t, func(w *world) {
		published := day(1)
		w.bySitemap()
		w.Set("/sitemap.xml", ct.File("application/rss+xml",
			"<rss><channel><item><link>/post</link><pubDate>"+published.Format(time.RFC1123Z)+"</pubDate></item></channel></rss>"))
		w.Set("/post", ct.HTML("Draft", "first words"))
		w.run()
		w.equal("date", w.document("/post").Modified.UTC(), published)
		w.wantCounts(w.run(), "1 unchanged")

		w.Set("/post", ct.HTML("Corrected", "better words"))
		w.wantCounts(w.run(), "1 updated")
		w.equal("title", w.document("/post").Title, "Corrected")
		w.equal("date after the edit", w.document("/post").Modified.UTC(), published)
	})
}
