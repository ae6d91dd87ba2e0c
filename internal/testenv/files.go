package testenv

import (
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

// writeHandbook writes the [Handbook] as text files, in a folder for each
// category. Each text is followed by more.
func writeHandbook(tb testing.TB, dir, more string) {
	for _, t := range Handbook() {
		write(tb, dir, strings.ToLower(t.Category)+"/"+t.Slug+".txt", t.Title+"\n\n"+t.Text+more+"\n")
	}
}

// ApacheListing serves the [Handbook] as folders of text files, and returns the URL of the first.
func ApacheListing(tb testing.TB) string {
	tb.Helper()
	root := folder(tb)
	writeHandbook(tb, root, "")
	conf := fmt.Sprintf("DocumentRoot %s\nOptions Indexes\nInclude /etc/apache2/mods-available/autoindex.conf\n<Files *.txt>\nForceType text/plain\n</Files>", root)
	return startApache(tb, folder(tb), nil, []string{"autoindex"}, conf).URL
}

// NginxListing is [ApacheListing] with nginx.
func NginxListing(tb testing.TB) string {
	tb.Helper()
	root := folder(tb)
	writeHandbook(tb, root, "")
	return StartNginx(tb, root, "autoindex on;").URL + "/"
}

// repository makes dir/handbook.git. Its first commit, which is also a tag and a
// branch, has the [OldRevision] of each file.
func repository(tb testing.TB, dir string) {
	work := filepath.Join(dir, "work")
	git := func(args ...string) {
		execute(tb, []string{"GIT_CONFIG_GLOBAL=/dev/null"}, append([]string{Program(tb, "git", "git"), "-C", work, "-c", "user.name=Admin", "-c", "user.email=admin@example.com"}, args...)...)
	}
	writeHandbook(tb, work, " "+OldRevision)
	git("init", "-b", "main")
	git("add", ".")
	git("commit", "-m", "Begin")
	git("tag", "v1")
	git("branch", "draft")
	writeHandbook(tb, work, "")
	git("commit", "-am", "Finish")
	git("clone", "--bare", ".", filepath.Join(dir, "repositories", "handbook.git"))
}

func serveCGI(tb testing.TB, handler *cgi.Handler) string {
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return server.URL + handler.Root
}

// Cgit shows the [Handbook] as a git repository, and returns the URL of the list of repositories.
func Cgit(tb testing.TB) string {
	tb.Helper()
	program, dir := Installed(tb, "/usr/lib/cgit/cgit.cgi", "cgit"), folder(tb)
	repository(tb, dir)
	conf := write(tb, dir, "cgitrc", "virtual-root=/\nscan-path="+filepath.Join(dir, "repositories")+"\n")
	return serveCGI(tb, &cgi.Handler{Path: program, Root: "/", Env: []string{"CGIT_CONFIG=" + conf}})
}

// Gitweb is [Cgit] with gitweb.
func Gitweb(tb testing.TB) string {
	tb.Helper()
	program, dir := Installed(tb, "/usr/lib/cgi-bin/gitweb.cgi", "gitweb"), folder(tb)
	repository(tb, dir)
	conf := write(tb, dir, "gitweb.conf", fmt.Sprintf("$projectroot = '%s/repositories';\n", dir))
	return serveCGI(tb, &cgi.Handler{Path: program, Root: "/gitweb.cgi", Env: []string{"GITWEB_CONFIG=" + conf}})
}
