package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spinne/spinne/extract"
)

// outlineOf spells each section as its level, heading, anchor and first line of body.
func outlineOf(res *extract.Result) string {
	var lines []string
	for i, s := range res.Sections {
		end := len(res.Text)
		if i+1 < len(res.Sections) {
			end = res.Sections[i+1].Start
		}
		lines = append(lines, fmt.Sprintf("%d %s #%s|%s", s.Level, res.Text[s.Start:s.HeadingEnd], s.Fragment, strings.TrimSpace(res.Text[s.HeadingEnd:end])))
	}
	return strings.Join(lines, "; ")
}

func TestSections(t *testing.T) {
	long := strings.Repeat("word ", 300)
	for _, c := range []struct{ name, html, want string }{
		{"none", "<p>Text", ""},
		{"on the heading", "<p>Before<h1 id=a>One</h1>x<div id=no><h2 id=b>Two</h2>y</div><h2>C#</h2>z", "1 One #a|x; 2 Two #b|y; 2 C# #|z"},
		{"not an earlier one's", "<h2 id=a>One</h2>x<h2 id=a>Two</h2>y", "2 One #a|x; 2 Two #|y"},
		{"in it", `<div id=content><h2><a name=a></a>One</h2>x`, "2 One #a|x"},
		{"just before it", `<div id=content><p><a name=a></a></p><h2>One</h2>x<a name=no></a>y<h2>Two</h2>`, "2 One #a|xy; 2 Two #|"},
		{"around it", `<div id=a><header><h2>One</h2></header>x<h3>Two</h3></div>`, "2 One #a|x; 3 Two #|"},
		{"around it and a lead", `<article id=a><p>Step 1</p><h2>One</h2>x</article>`, "2 One #a|x"},
		{"not far around it", `<div id=no>` + long + `<h2>One</h2>x`, "2 One #|x"},
		{"not on what has ended", `<div id=no></div><img id=logo><h2>One</h2>x`, "2 One #|x"},
		{"Sphinx", `<section id=a><span id=id1></span><h2><a href="#id2">One</a><a class=headerlink href="#a">¶</a></h2>x</section>`, "2 One #a|¶\nx"},
		{"DocBook", `<div class=sect2 id=A><div class=titlepage><div><h3><a id=id-1.2></a>One</h3></div></div>x<div class=note><h3>Note</h3>y</div></div>`, "3 One #A|x\nNote\ny"},
		{"its table of contents", `<h1>One</h1><dl class=toc><dt><span><a href="#A">Two</a></span></dt></dl>x`, "1 One #|Two\nx"},
		{"Javadoc", `<section class=detail id="&lt;init&gt;(int)"><h3>List</h3>x</section>`, "3 List #%3Cinit%3E(int)|x"},
		{"MediaWiki", `<h2><span id=K.C3.A4se></span><span class=mw-headline id=Käse>Käse</span><span class=mw-editsection>[<a href=e>edit</a>]</span></h2>`, "2 Käse #K%C3%A4se|[edit]"},
		{"GitHub", `<div><h2>One</h2><a id=user-content-one href="#one"><svg></svg></a></div>x`, "2 One #user-content-one|x"},
		{"the next one's anchor", `<h1>One</h1><a name=two></a><h2>Two</h2>`, "1 One #|; 2 Two #two|"},
		{"permalink first", `<h2 id=a><a href="#a">#</a> One</h2>x`, "2 One #a|x"},
		{"permalink last", `<h2 id=a>One <a href="#a">§</a></h2>x`, "2 One #a|§\nx"},
		{"terms", `<dl><dt id=C>class C<dd>x<dl><dt id=C.f>f()<dt>f(n)<dd>y<dt>g<dd></dl>more</dl>after`,
			"7 class C #C|x; 8 f() #C.f|; 8 f(n) #C.f|y; 8 g #|; 8  #|more; 7  #|after"},
		{"a heading after terms", `<dl><dt>a<dd>x</dl><h2>One</h2>`, "7 a #|x; 2 One #|"},
		{"a heading in a term", `<dl><dt id=q><h3>Why?</h3></dt><dd>x</dl>`, "3 Why? #q|x"},
		{"no words", `<h1 id=logo><img></h1>x<template><h2>No</h2></template>`, ""},
		{"words kept from the index", `<!--googleoff: index--><h2 id=secret>Secret</h2><!--googleon: index-->x<h2>One</h2>`, "2 One #|"},
		{"closed by another level", `<h2>One</h3>x`, "2 One #|x"},
		{"never closed", `<h2>One<p>` + long, "2 One #|" + strings.TrimSpace(long)},
	} {
		equal(t, c.name, outlineOf(readHTML(t, c.html)), c.want)
		equal(t, c.name+", from a tree", outlineOf(read(t, with(t, viaTree), "text/html", c.html)), c.want)
	}
}

func TestSectionsAreThoseOfTheSelectedContent(t *testing.T) {
	e := with(t, extract.Settings{Content: "//main", Drop: []string{"//*[@id='ad']"}})
	res := read(t, e, "text/html", `<nav><h2>Menu</h2></nav><main><h2 id=ad>Buy</h2><section id=a><h2>One</h2>x</section></main>`)
	equal(t, "sections", outlineOf(res), "2 One #a|x")
}
