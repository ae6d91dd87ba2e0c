//go:build !unix

package convert

import "os/exec"

// inGroup does nothing here: only the program itself is ended.
func inGroup(*exec.Cmd) (endChildren func()) { return func() {} }
