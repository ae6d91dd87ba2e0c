// Package folder reads the files below a source's folders, and nothing else.
package folder

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// IsURL reports whether a URL in normal form is that of a file or folder.
func IsURL(u string) bool { return strings.HasPrefix(u, "file:") }

// IsFolder reports whether a URL in normal form is that of a folder.
func IsFolder(u string) bool { return IsURL(u) && strings.HasSuffix(u, "/") }

func urlOf(slashed string) string { return (&url.URL{Scheme: "file", Path: slashed}).String() }

// Normal returns the normal form of a file URL: no dot segments, and one spelling.
func Normal(raw string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Scheme != "file" || (u.Host != "" && u.Host != "localhost") || !strings.HasPrefix(u.Path, "/") {
		return "", fmt.Errorf("not a file URL such as %s", "file:///mnt/share/")
	}
	cleaned := path.Clean(u.Path)
	if strings.HasSuffix(u.Path, "/") && cleaned != "/" {
		cleaned += "/"
	}
	return urlOf(cleaned), nil
}

// URLOf returns the URL of a folder on this machine.
func URLOf(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	return urlOf(strings.TrimSuffix(path.Join("/", filepath.ToSlash(abs)), "/") + "/"), err
}

// Below returns the path of a URL below that of a folder; "." for the folder itself.
func Below(root, u string) (name string, ok bool) {
	rest, ok := strings.CutPrefix(u, root)
	name, err := url.PathUnescape(rest)
	name = path.Clean("./" + name)
	return name, ok && err == nil && name != ".." && !strings.HasPrefix(name, "../")
}

// Skips says why a path below a folder is never read, or returns "".
func Skips(name string) string {
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case strings.HasPrefix(part, "~$"), strings.HasPrefix(part, ".~lock."):
			return "it is the lock file of an office program"
		case part != "." && strings.HasPrefix(part, "."):
			return "it is hidden, or in a hidden folder"
		case part == "$RECYCLE.BIN", part == "#recycle", part == "System Volume Information", part == "lost+found":
			return "it is in a folder of the system's, which file managers hide"
		}
	}
	return ""
}
