package testenv

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"testing"
)

// OldRevision is a word that only earlier versions of the handbook's pages have.
const OldRevision = "obsoletedraft"

// Orphan is the text of a wiki page that only the wiki's list of all pages links to.
const Orphan = "Quinces ripen behind the annex."

// MediaWiki starts a wiki with the [Handbook], and returns the URL of its main
// page. Each page has an old revision, and "Time off" redirects to "Holidays".
func MediaWiki(tb testing.TB) string {
	tb.Helper()
	php := Program(tb, "php", "php-cli")
	root := filepath.Dir(Installed(tb, "/usr/share/mediawiki/index.php", "mediawiki and php-sqlite3"))
	dir, address := folder(tb), ClosedAddress(tb)
	settings := filepath.Join(dir, "LocalSettings.php")
	env := []string{"MW_CONFIG_FILE=" + settings}
	maintain := func(script string, args ...string) {
		execute(tb, env, append([]string{php, filepath.Join(root, "maintenance", script)}, args...)...)
	}
	maintain("install.php", "--dbtype=sqlite", "--dbpath="+dir, "--confpath="+dir, "--server=http://"+address, "--scriptpath=", "--pass="+Password, "Handbook", "Admin")
	write(tb, dir, "LocalSettings.php", read(tb, dir, "LocalSettings.php")+
		fmt.Sprintf("\n$wgPingback = false;\n$wgUseInstantCommons = false;\n$wgJobRunRate = 0;\n$wgCacheDirectory = '%s/cache';\n", dir))

	var dump, list strings.Builder
	add := func(title string, texts ...string) {
		fmt.Fprintf(&dump, "<page><title>%s</title>", title)
		for i, text := range texts {
			fmt.Fprintf(&dump, "<revision><timestamp>2024-03-0%dT10:00:00Z</timestamp><contributor><username>Admin</username></contributor><text>%s</text></revision>", i+1, html.EscapeString(text))
		}
		dump.WriteString("</page>")
	}
	for _, t := range Handbook() {
		add(t.Title, OldRevision, fmt.Sprintf("%s\n== Questions ==\nAsk the %s team.\n[[Category:%[2]s]]", t.Text, t.Category))
		fmt.Fprintf(&list, "* [[%s]]\n", t.Title)
	}
	for _, category := range categories() {
		add("Category:"+category, "All pages of the "+category+" team.")
	}
	add("Orchard", Orphan)
	add("Time off", "#REDIRECT [[Holidays]]")
	maintain("importDump.php", write(tb, dir, "dump.xml", `<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10">`+dump.String()+"</mediawiki>"))
	execute(tb, env, "sh", "-c", `exec "$0" "$1" "Main Page" <"$2"`, php, filepath.Join(root, "maintenance", "edit.php"), write(tb, dir, "main.txt", list.String()+"* [[Time off]]\n"))
	maintain("runJobs.php")
	serve(tb, dir, address, env, php, "-d", "opcache.enable_cli=1", "-S", address, "-t", root)
	return "http://" + address + "/"
}
