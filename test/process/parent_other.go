//go:build !linux

package process

import "syscall"

// tiedToParent leaves the child in the parent's process group, where Ctrl-C reaches it. Only Linux can do more.
func tiedToParent() *syscall.SysProcAttr { return nil }
