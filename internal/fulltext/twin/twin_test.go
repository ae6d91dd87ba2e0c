package twin

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(count int) (words []string) {
		for range count {
			words = append(words, fmt.Sprint("word", random.IntN(500)))
		}
		return words
	}
	of := func(words ...[]string) Fingerprint {
		return Page{Text: slices.Concat(words...)}.Fingerprint()
	}
	for _, length := range []int{40, 400, 4000} {
		for range 50 {
			text := words(length)
			if !of(text).Near(of(words(length/40), text)) {
				t.Errorf("%d words are not near themselves with a fortieth more", length)
			}
			if of(text).Near(of(text[:length/2], words(length/2))) {
				t.Errorf("%d words are near a text that has half of them", length)
			}
		}
	}
}

func TestRedirectNames(t *testing.T) {
	for _, test := range []struct{ url, canonical, body, name, notice string }{
		{"/wiki/Time_off", "/wiki/Holidays", "Holidays\n(Redirected from Time off)\nText", "Time off", "(Redirected from Time off)"},
		{"/index.php?title=VPN", "/index.php?title=VPN_setup", "VPN setup\n(Weitergeleitet von VPN)", "VPN", "(Weitergeleitet von VPN)"},
		{"/wiki/Gr%C3%B6%C3%9Fe", "/wiki/Size", "Größe leads here", "Größe", ""},
		{"/print/Holidays", "/wiki/Holidays", "(Holidays)", "", ""},
		{"/page/2", "/blog", "News of 2024", "", ""},
		{"/news", "/", "(news)", "", ""},
	} {
		name := RedirectName(test.url, test.canonical, test.body)
		start, end := RedirectNotice(name, test.body)
		if notice := test.body[start:end]; name != test.name || notice != test.notice {
			t.Errorf("%s: got %q and %q, want %q and %q", test.url, name, notice, test.name, test.notice)
		}
	}
}
