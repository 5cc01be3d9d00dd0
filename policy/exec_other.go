//go:build !unix

package policy

import "os/exec"

// Without process groups, a program and its descendants share this process's
// console, and Ctrl-C reaches them all.

func isolate(*exec.Cmd) {}

func killDescendants(*exec.Cmd) {}
