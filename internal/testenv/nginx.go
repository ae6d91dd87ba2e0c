package testenv

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// An Nginx serves a folder on loopback until the test ends.
type Nginx struct {
	// URL has no slash at its end.
	URL string

	log  string
	read int
}

// A Request is one line of an access log.
type Request struct {
	URI       string
	Status    int
	BodyBytes int
}

// Without a master process nginx keeps its user, and so can read a test's folders.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	types { text/html html; text/plain txt; application/xml xml; application/pdf pdf; }
	default_type application/octet-stream;
	log_format plain '$status $body_bytes_sent $request_uri';
	access_log access.log plain;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	uwsgi_temp_path temp;
	scgi_temp_path temp;
	server {
		listen %s;
		root %q;
		location = %s { access_log off; return 204; }
		%s
	}
}
`

const nginxPing = "/.ping"

// StartNginx serves root. directives go into the server block.
func StartNginx(tb testing.TB, root, directives string) *Nginx {
	tb.Helper()
	program, dir, address := Program(tb, "nginx", "nginx-light"), tb.TempDir(), ClosedAddress(tb)
	config := write(tb, dir, "nginx.conf", fmt.Sprintf(nginxConfig, address, root, nginxPing, directives))
	serve(tb, dir, address, nil, program, "-p", dir, "-c", config, "-e", "stderr")
	return &Nginx{URL: "http://" + address, log: filepath.Join(dir, "access.log")}
}

func (n *Nginx) ping() error {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}
	res, err := client.Get(n.URL + nginxPing)
	if err != nil {
		return err
	}
	return res.Body.Close()
}

// Requests returns those that have ended since the last call.
func (n *Nginx) Requests(tb testing.TB) []Request {
	tb.Helper()
	if err := n.ping(); err != nil { // nginx has one thread: once it answers, earlier requests are logged
		tb.Fatal(err)
	}
	data, err := os.ReadFile(n.log)
	if err != nil {
		tb.Fatal(err)
	}
	var requests []Request
	for line := range strings.Lines(string(data[n.read:])) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		var r Request
		if _, err := fmt.Sscan(line, &r.Status, &r.BodyBytes, &r.URI); err != nil {
			tb.Fatalf("access log line %q: %v", line, err)
		}
		requests, n.read = append(requests, r), n.read+len(line)
	}
	return requests
}
