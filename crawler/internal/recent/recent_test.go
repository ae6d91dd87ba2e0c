package recent

import (
	"strconv"
	"testing"
)

const size = 5

// filled returns a map that was given the numbers below n, in order.
func filled(n int) *Map[int] {
	m := New[int](size)
	for i := range n {
		m.Put(strconv.Itoa(i), i)
	}
	return m
}

func TestRemembersAtLeastItsSizeAndAtMostTwice(t *testing.T) {
	for n := range 5 * size {
		for i := range n {
			v, ok := filled(n).Get(strconv.Itoa(i)) // a new map, for Get is a use
			age := n - i
			if age <= size && (!ok || v != i) {
				t.Errorf("of %d keys, %d gives %d, %v", n, i, v, ok)
			}
			if age > 2*size && ok {
				t.Errorf("of %d keys, %d is still there", n, i)
			}
		}
	}
}

func TestKeyInUseStaysWithItsLatestValue(t *testing.T) {
	m := filled(size + 1)
	m.Put("0", 42)
	for i := range 10 * size {
		m.Put("other"+strconv.Itoa(i), i)
		if v, ok := m.Get("0"); !ok || v != 42 {
			t.Fatalf("after %d other keys: %d, %v", i+1, v, ok)
		}
	}
}

func TestClear(t *testing.T) {
	m := filled(2 * size)
	m.Clear()
	for i := range 2 * size {
		if _, ok := m.Get(strconv.Itoa(i)); ok {
			t.Errorf("%d is still there", i)
		}
	}
}
