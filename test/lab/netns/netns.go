// Package netns runs a test in a network namespace that has nothing but loopback, for programs that listen on every
// interface.
package netns

import (
	"fmt"
	"net"
	"strings"
)

// Check gives an error unless loopback is this process's only network interface.
func Check() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	return onlyLoopback(interfaces)
}

// onlyLoopback also refuses an interface that is down, as it can come up later.
func onlyLoopback(interfaces []net.Interface) error {
	var others []string
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 {
			others = append(others, i.Name)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("the network has more than loopback: %s", strings.Join(others, ", "))
	}
	return nil
}
