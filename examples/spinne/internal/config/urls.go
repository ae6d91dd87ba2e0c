package config

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinne/spinne/crawler"
)

// ForURLs returns a source with default settings. Without a name it gets one that
// no other set of URLs has, so that one crawl never sweeps away another's pages.
func ForURLs(name string, urls []string) *Source {
	if name == "" {
		name = nameFor(urls)
	}
	return &Source{Outline: Outline{Name: name, Start: urls}}
}

// URLOf returns the file URL of an argument that names a file or folder, and any other
// argument as it is.
func URLOf(arg string) string {
	info, statErr := os.Stat(arg)
	abs, absErr := filepath.Abs(arg)
	if statErr != nil || absErr != nil {
		return arg
	}
	slashed := path.Join("/", filepath.ToSlash(abs))
	if info.IsDir() {
		slashed = strings.TrimSuffix(slashed, "/") + "/"
	}
	return (&url.URL{Scheme: "file", Path: slashed}).String()
}

// folderOf returns the path that a file URL names.
func folderOf(raw string) (dir string, ok bool) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Scheme != "file" || (u.Host != "" && u.Host != "localhost") || u.Path == "" {
		return "", false
	}
	dir = filepath.Clean(filepath.FromSlash(u.Path))
	if filepath.VolumeName(dir[1:]) != "" { // file:///C:/share
		dir = dir[1:]
	}
	return dir, true
}

// starts returns the options for the start URLs, which may be those of folders.
func (o *Outline) starts() []crawler.Option {
	var options []crawler.Option
	var web []string
	for _, start := range o.Start {
		if dir, ok := folderOf(start); ok {
			options = append(options, crawler.WithFolder(dir))
		} else {
			web = append(web, start)
		}
	}
	return append(options, crawler.WithStartURLs(web...))
}

const maxNameBytes = 80

func nameFor(urls []string) string {
	var addresses []string
	for _, raw := range urls {
		addresses = append(addresses, address(raw))
	}
	slices.Sort(addresses)
	addresses = slices.Compact(addresses)
	name, _, hasQuery := strings.Cut(addresses[0], "?")
	if len(addresses) == 1 && !hasQuery && len(name) <= maxNameBytes {
		return name
	}
	sum := sha256.Sum256([]byte(strings.Join(addresses, "\n")))
	return fmt.Sprintf("%s~%x", strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""), sum[:4])
}

// address spells a URL without its scheme, for which the port stands.
func address(raw string) string {
	if dir, ok := folderOf(raw); ok {
		return dir
	}
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Host == "" { // browsers read more URLs than package url does
		return fmt.Sprintf("url~%.4x", sha256.Sum256([]byte(raw)))
	}
	host := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	} else if u.Port() == "" {
		host += ":80"
	}
	if target := u.RequestURI(); target != "/" {
		return host + target
	}
	return host
}

// HasHost reports whether a URL is on the host of a start URL or sitemap, or shares
// files with one of the folders.
func (o *Outline) HasHost(raw string) bool {
	if dir, ok := folderOf(raw); ok {
		return slices.ContainsFunc(o.Start, func(start string) bool {
			own, ok := folderOf(start)
			return ok && (within(dir, own) || within(own, dir))
		})
	}
	host := hostOf(raw)
	return host != "" && slices.ContainsFunc(slices.Concat(o.Start, o.Sitemaps), func(own string) bool { return hostOf(own) == host })
}

func within(name, dir string) bool {
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

// hostOf counts the ports 80 and 443 as one, as the default scope does.
func hostOf(raw string) string {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":80"), ":443")
}
