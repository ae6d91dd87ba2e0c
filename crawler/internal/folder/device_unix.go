//go:build unix

package folder

import (
	"fmt"
	"io/fs"
	"syscall"
)

func deviceOf(info fs.FileInfo) string {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return fmt.Sprint(stat.Dev)
	}
	return ""
}
