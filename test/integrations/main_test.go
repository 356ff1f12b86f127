//go:build integrations && unix

// Package integrations tests unpend against other projects' real programs, which take too long to build for make test.
package integrations

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/unpend/unpend/test/lab/netns"
	"github.com/unpend/unpend/test/lab/programs"
	"github.com/unpend/unpend/test/rig"
)

func TestMain(m *testing.M) {
	status, err := netns.Run(install, m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// install gets all that needs the network.
func install() error {
	ctx := context.Background()
	if _, err := programs.Find(ctx, "", os.Stderr); err != nil {
		return err
	}
	if _, err := programs.FindKarpenter(ctx, os.Stderr); err != nil {
		return err
	}
	binary, err := rig.Binary()
	if err != nil {
		return err
	}
	return os.Setenv("UNPEND_BIN", binary)
}
