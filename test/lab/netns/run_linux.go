package netns

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// insideVariable is set for the second start of the program.
const insideVariable = "UNPEND_LAB_NETNS"

// Run calls prepare, which may use the network. Then it starts this program again in a new network namespace, where
// the same call runs inside. It gives the exit status.
func Run(prepare func() error, inside func() int) (status int, err error) {
	if os.Getenv(insideVariable) == "" {
		if err := prepare(); err != nil {
			return 0, err
		}
		return restart()
	}
	if err := Check(); err != nil {
		return 0, err
	}
	if err := raiseLoopback(); err != nil {
		return 0, fmt.Errorf("bringing loopback up: %w", err)
	}
	return inside(), nil
}

func restart() (status int, err error) {
	// Linux ties a child to the thread that started it, so that thread must outlive it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	asRoot := syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	// Anyone else gets the right to the new network by being root in a user namespace.
	asUser := asRoot
	asUser.Cloneflags |= syscall.CLONE_NEWUSER
	asUser.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
	asUser.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	for _, attributes := range []*syscall.SysProcAttr{&asRoot, &asUser} {
		cmd := exec.Command("/proc/self/exe")
		cmd.Args, cmd.Env, cmd.SysProcAttr = os.Args, append(os.Environ(), insideVariable+"=1"), attributes
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err = cmd.Start(); err != nil {
			continue
		}
		if err = cmd.Wait(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
			return 0, err
		}
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, errors.Join(fmt.Errorf("cannot make a network namespace: %w", err),
		errors.New("this needs root, or user namespaces: check that unshare -Urn true works"))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
