//go:build unix && !linux

package policy

import "syscall"

// dieWithParent has no portable means here: the program must exit when its input ends.
func dieWithParent(*syscall.SysProcAttr) {}
