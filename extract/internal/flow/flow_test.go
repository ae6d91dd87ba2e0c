package flow_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spinne/spinne/extract/internal/flow"
	"github.com/spinne/spinne/internal/testenv"
)

func TestOneSpaceBetweenWordsHoweverTheTextIsSplit(t *testing.T) {
	pieces := []string{"a", "word", "several words of prose", "~!", "ä", "€", " ", "  ", "\n", "\t", "\x1f", "\u00A0", "\u00AD", "\uFEFF", "\x00", "\x7f"}
	plain := strings.NewReplacer("\u00AD", "", "\uFEFF", "", "\x00", "", "\x7f", "", "\x1f", " ")
	testenv.Property(t, func(t *rapid.T) {
		var b flow.Builder
		var all string
		for _, write := range rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom(pieces))).Draw(t, "writes") {
			b.Write([]byte(strings.Join(write, "")))
			all += strings.Join(write, "")
		}
		if got, want := b.String(), strings.Join(strings.Fields(plain.Replace(all)), " "); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestLongRunsReadAsSingleCharactersDo(t *testing.T) {
	pieces := []string{"a", "word", "longerword", " ", " ", "  ", "\n", "\x7f", "\x1f", "~", "!", "ä", "\u00a0", "\u00ad"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text string
		for range 20 {
			text += pieces[random.IntN(len(pieces))]
		}
		var whole, single flow.Builder
		whole.WriteLines([]byte(text))
		for _, r := range text {
			single.WriteLines([]byte(string(r)))
		}
		if whole.String() != single.String() {
			t.Fatalf("%q reads as %q, want %q", text, whole.String(), single.String())
		}
	}
}
