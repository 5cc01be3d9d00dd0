package policy

import "syscall"

// dieWithParent covers the case in which this process is killed before it can stop the program.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
