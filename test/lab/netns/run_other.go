//go:build !linux

package netns

import "errors"

// Run needs Linux.
func Run(func() error, func() int) (status int, err error) {
	return 0, errors.New("this needs a network namespace, which only Linux has")
}
