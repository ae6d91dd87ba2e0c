package crawler

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/spinne/spinne/crawler/internal/folder"
)

// WithFolder adds the files below a folder of this machine to the source, under file
// URLs. [URLRules.Mappings] can give readers other addresses. The default is none, and
// nothing else lets a crawler read a page from a file.
//
// The crawler follows neither symbolic links nor the links in files, and skips hidden
// files. Unless [Access.Default] is set, a file admits nobody if its mode, or that of a
// folder from dir down, keeps any local user from reading it.
func WithFolder(dir string) Option {
	return func(c *config) { c.folders = append(c.folders, folder.Folder{Dir: dir}) }
}

// WithFS is like [WithFolder], for any file system. url stands for its root, as in
// "file:///manual/".
func WithFS(url string, fsys fs.FS) Option {
	return func(c *config) { c.folders = append(c.folders, folder.Folder{URL: url, FS: fsys}) }
}

// configureFolders makes the folders start URLs.
func (c *Crawler) configureFolders(k *checker, cfg *config) {
	for _, f := range cfg.folders {
		var err error
		option := "WithFolder"
		switch {
		case f.FS != nil:
			option = "WithFS"
			f.URL, err = folder.Normal(strings.TrimSuffix(f.URL, "/") + "/")
		case f.Dir == "":
			k.fail(option, "the folder is empty or nil")
		default:
			f.URL, err = folder.URLOf(f.Dir)
		}
		k.add(option, err)
		if !cfg.mode.followsLinks() {
			k.fail(option, "a folder has no sitemap, so it takes the mode links or links-delta")
		}
		c.source.Starts = append(c.source.Starts, f.URL)
		c.source.Visits.Folders = append(c.source.Visits.Folders, f)
	}
	// Of folders within each other the outermost counts, with all modes on the way.
	slices.SortStableFunc(c.source.Visits.Folders, func(a, b folder.Folder) int { return len(a.URL) - len(b.URL) })
	c.source.Scope.Folders = c.source.Visits.Folders
}
