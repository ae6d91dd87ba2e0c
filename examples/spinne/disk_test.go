package main

import (
	"testing"

	"github.com/spinne/spinne/internal/testenv"
)

func TestFullDisk(t *testing.T) {
	o := newOperator(t)
	data := testenv.SmallDisk(t)
	s := newSite(t, hub(2))
	o.call(0, "crawl", s.URL, "--data", data)

	free := testenv.Fill(t, data, 1<<20)
	o.call(0, "search", "gannet", "--data", data).says("Page 1", "Page 2")
	o.call(0, "explain", s.URL+"/1", "--data", data).says("indexed")
	o.call(1, "crawl", s.URL, "--data", data).says("the disk is full", data)
	o.call(1, "crawl", s.URL, "--source", "new", "--data", data).says("the disk is full", data)

	free()
	o.call(0, "crawl", s.URL, "--data", data).says("3 unchanged")
}
