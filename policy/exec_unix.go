//go:build unix

package policy

import (
	"os/exec"
	"syscall"
)

// isolate gives a program a process group of its own, so that whatever it starts
// can be found, and Ctrl-C reaches it only as the end of its input.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// killDescendants kills what is left of an isolated program's group, which is usually nothing.
func killDescendants(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
