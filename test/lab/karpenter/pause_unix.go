//go:build unix

package karpenter

import (
	"errors"
	"syscall"
)

// Paused keeps Karpenter frozen during a step, so that it finds the step's pods in one batch however slowly they come.
func (k *Karpenter) Paused(step func() error) error {
	if err := k.process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return errors.Join(step(), k.process.Signal(syscall.SIGCONT))
}
