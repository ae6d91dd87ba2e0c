package commonmark_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
	"github.com/spinne/spinne/extract/commonmark"
)

func read(t testing.TB, text string) *extract.Result {
	t.Helper()
	res, err := commonmark.New(commonmark.Config{}).Extract(t.Context(), &extract.Input{MediaType: "text/markdown", Body: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

const guide = "---\ntags: [vpn, it]\ndate: 2025-03-04\n---\n# Grüße aus *Wien*\n\nSee the [plan](plan.md).\n\n" +
	"## Set up\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n## Set up\n\n```\nx := <y>\n```\n"

func TestGuide(t *testing.T) {
	for _, text := range []string{
		guide, "\uFEFF" + strings.ReplaceAll(guide, "\n", "\r\n"), strings.NewReplacer("ü", "\xfc", "ß", "\xdf", "\n", "\r").Replace(guide),
	} {
		res := read(t, text)
		var anchors []string
		for _, s := range res.Sections {
			anchors = append(anchors, s.Fragment)
		}
		got := fmt.Sprintf("%q %q %q %v %q %s", res.Title, res.Text, anchors, res.Links, res.Fields.Texts("keywords"), res.Date.Format("2006-01-02"))
		want := `"Grüße aus Wien" "Grüße aus Wien\nSee the plan.\nSet up\na\nb\n1\n2\nSet up\nx := <y>" ` +
			`["gr%C3%BC%C3%9Fe-aus-wien" "set-up" "set-up-1"] [{plan.md plan false}] ["vpn" "it"] 2025-03-04`
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTitleAndText(t *testing.T) {
	for text, want := range map[string][2]string{
		"---\ntitle: 'A: B'\n---\n# C":                      {"A: B", "C"},
		"---\nno mapping\n\n---\nrest":                      {"", "no mapping\nrest"},
		"---\nlayout: post\nNote: read this\n---\nrest":     {"", "rest\nNote: read this"},
		"Put a <script> tag in.\n\nMore":                    {"", "Put a <script> tag in.\nMore"},
		"<details><summary>Why</summary>So</details>":       {"", "Why\nSo"},
		"<meta http-equiv=refresh content='0;url=/a'>\n\nb": {"", "b"},
	} {
		if res := read(t, text); [2]string{res.Title, res.Text} != want || res.Refresh != nil {
			t.Errorf("%q: got %+v", text, res)
		}
	}
}

func TestCostlyMarkupIsReadAsText(t *testing.T) {
	r := strings.Repeat
	for name, text := range map[string]string{
		"depth": r("- ", 10_000), "marks": r("[a](", 40_000), "footnotes": r("[^1]\n\n", 40_000),
		"cells": r("|a", 1000) + "\n" + r("|-", 1000) + r("\nb", 1000), "links": "[a]: /" + r("b", 10_000) + "\n\n" + r("[a] ", 1000),
	} {
		if res := read(t, text+"\n\nend"); len(res.Warnings) != 1 || !strings.HasSuffix(res.Text, "end") {
			t.Errorf("%s: got the warnings %q", name, res.Warnings)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add(guide)
	f.Add("---\ntitle: |\n  a\nb: &c [*c]\n---\n# d {#e}\n[^1]\n\n[^1]: f")
	f.Fuzz(func(t *testing.T, text string) { read(t, text) })
}
