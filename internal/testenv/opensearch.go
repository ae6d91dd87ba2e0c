package testenv

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// An OpenSearch is a single node on loopback, with no login.
type OpenSearch struct {
	// URL has no slash at its end.
	URL string

	dir    string
	daemon *daemon
}

// OpenSearchMaxRequest is the node's limit on the body of a request, in bytes.
const OpenSearchMaxRequest = 16 << 20

const openSearchConfig = `
discovery.type: single-node
network.host: 127.0.0.1
http.port: %s
transport.port: 0
http.max_content_length: %db
path.data: %[3]s/data
path.logs: %[3]s/logs
cluster.routing.allocation.disk.threshold_enabled: false
`

// The quick compiler alone suits a process that lives for a minute.
const openSearchJVM = "-Xms768m -Xmx768m -XX:TieredStopAtLevel=1"

var sharedOpenSearch *OpenSearch

// SharedOpenSearch returns the one node of this package's tests, from the conda
// environment that SPINNE_OPENSEARCH names. It needs [WithSharedServers]. The
// node can take a minute to start, so -short skips the test.
func SharedOpenSearch(tb testing.TB) *OpenSearch {
	tb.Helper()
	if testing.Short() {
		tb.Skip("OpenSearch is slow to start")
	}
	prefix := os.Getenv("SPINNE_OPENSEARCH")
	if prefix == "" {
		Missing(tb, "install OpenSearch (micromamba create -p DIR -c conda-forge opensearch) and set SPINNE_OPENSEARCH to DIR")
	}
	return share(tb, &sharedOpenSearch, func() (*OpenSearch, func()) {
		o := &OpenSearch{}
		if err := o.start(prefix, ClosedAddress(tb)); err != nil {
			o.close()
			tb.Fatal(err)
		}
		return o, o.close
	})
}

func (o *OpenSearch) start(prefix, address string) (err error) {
	// Another user cannot enter a test's TempDir.
	if o.dir, err = os.MkdirTemp("", "spinne-opensearch"); err != nil {
		return err
	}
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	home, config := filepath.Join(o.dir, "home"), filepath.Join(o.dir, "home", "config")
	err = layOutOpenSearch(filepath.Join(prefix, "libexec", "opensearch"), home)
	if err != nil {
		return fmt.Errorf("SPINNE_OPENSEARCH: %w", err)
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(config, "opensearch.yml"), fmt.Appendf(nil, openSearchConfig, port, OpenSearchMaxRequest, o.dir), 0o600),
		handOver(o.dir))
	if err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(home, "bin", "opensearch"))
	cmd.Env = append(os.Environ(), "OPENSEARCH_JAVA_HOME="+filepath.Join(prefix, "lib", "jvm"), "OPENSEARCH_TMPDIR="+o.dir, "OPENSEARCH_JAVA_OPTS="+openSearchJVM)
	dropRoot(cmd)
	o.URL = "http://" + address
	o.daemon, err = startDaemon(cmd, o.dir, o.ping)
	return err
}

// layOutOpenSearch makes a home that the node may write to. The large folders
// are links to the installed ones.
func layOutOpenSearch(installed, home string) error {
	var errs []error
	for _, name := range []string{"bin", "config"} {
		errs = append(errs, os.CopyFS(filepath.Join(home, name), os.DirFS(filepath.Join(installed, name))))
	}
	for _, name := range []string{"agent", "lib", "modules"} {
		errs = append(errs, os.Symlink(filepath.Join(installed, name), filepath.Join(home, name)))
	}
	for _, name := range []string{"logs", "plugins"} {
		errs = append(errs, os.Mkdir(filepath.Join(home, name), 0o700))
	}
	return errors.Join(errs...)
}

func (o *OpenSearch) ping() error {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}
	res, err := client.Get(o.URL + "/_cluster/health?wait_for_status=yellow")
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return errors.New(res.Status)
	}
	return nil
}

func (o *OpenSearch) close() {
	o.daemon.stop(os.Kill)
	_ = os.RemoveAll(o.dir) // it is a temporary folder
}
