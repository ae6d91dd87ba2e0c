package netguard

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseHosts(t *testing.T) {
	hosts, err := ParseHosts([]byte("\ufeff# office\r\n10.0.0.1\tWiki.test. bücher.test # both\r\n\r\nfd00::1 wiki.test"))
	if got := fmt.Sprint(hosts); err != nil || got != "map[wiki.test:[10.0.0.1 fd00::1] xn--bcher-kva.test:[10.0.0.1]]" {
		t.Errorf("%s, %v", got, err)
	}

	_, err = ParseHosts([]byte("10.0.0.1\n10.0.0.1:80 a.test\n10.0.0.1 *.test"))
	for _, want := range []string{"line 1: a line has", `line 2: "10.0.0.1:80" is not an IP address`, `line 3: "*.test" is not a host name`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}
