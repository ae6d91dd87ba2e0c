//go:build !unix

package folder

import "io/fs"

func deviceOf(fs.FileInfo) string { return "" }
