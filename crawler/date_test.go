package crawler_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/spinne/spinne/crawler"
	"github.com/spinne/spinne/crawler/crawlertest"
	"github.com/spinne/spinne/extract"
)

// An improved extractor makes another text of each page, and finds a date in one.
type improved struct {
	extract.Extractor
	date time.Time
}

func (u improved) Info() extract.Info {
	info := u.Extractor.Info()
	info.Revision += " upgraded"
	return info
}

func (u improved) Extract(ctx context.Context, in *extract.Input) (*extract.Result, error) {
	res, err := u.Extractor.Extract(ctx, in)
	if err != nil {
		return nil, err
	}
	res.Text += " and more"
	if strings.HasSuffix(in.URL, "/dated") {
		res.Modified = u.date
	}
	return res, nil
}

func TestFallbackDatesOutlastAnUpgrade(t *testing.T) {
	scenario(t, func(w *world) {
		w.star(3, "/dated", "/dynamic")
		w.page("/dated")
		w.Set("/dynamic", crawlertest.Page{Handler: http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			http.ServeContent(rw, r, "page.html", time.Now(), strings.NewReader("<p>Dated by the clock"))
		})})
		w.run()
		before := w.documents()

		stated := time.Date(1999, 5, 1, 0, 0, 0, 0, time.UTC)
		w.with(crawler.WithExtractor(improved{extract.Default(), stated}))
		w.later()
		if _, err := w.crawler().Refresh(w.Context(), origin+"/p2"); err != nil {
			w.Fatal(err)
		}
		w.Break("/p1", crawlertest.Status(http.StatusInternalServerError))
		w.wantMention(w.run().Full, "the extraction changed")
		w.Heal("/p1")
		w.run()
		for _, key := range []string{"/", "/p0", "/p1", "/p2", "/dynamic"} {
			w.wantMention([]string{w.document(key).Text}, "and more")
			w.equal("the date of "+key, w.document(key).Modified, before[key].Modified)
		}
		w.equal("the date that a page now gives", w.document("/dated").Modified, stated)

		w.Set("/p0", crawlertest.HTML("Edited", "Edited"))
		edited := w.run().Started
		w.equal("the date after an edit", w.document("/p0").Modified.Sub(edited).Abs() < time.Minute, true)
	})
}
