//go:build unix

package convert

import (
	"os/exec"
	"syscall"
)

// inGroup makes the programs that cmd starts end with it. The function that it
// returns ends those that are left afterwards.
func inGroup(cmd *exec.Cmd) (endChildren func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return func() {
		if cmd.Process != nil {
			_ = cmd.Cancel() // most often there are none
		}
	}
}
