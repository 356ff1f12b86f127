package process

import "syscall"

// tiedToParent also keeps Ctrl-C from the child, so that the parent can stop things in order.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
