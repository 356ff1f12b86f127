// Package e2e tests the unpend binary against a real control plane, real NATS servers and a fake Slack.
package e2e

import (
	"context"
	"os"
	"testing"

	"github.com/unpend/unpend/test/lab"
)

var running *lab.Lab

func TestMain(m *testing.M) {
	status := m.Run()
	if running != nil {
		running.Close()
	}
	os.Exit(status)
}

// emptyLab gives the package's one lab, wiped. Tests that call it take turns.
func emptyLab(t *testing.T) *lab.Lab {
	t.Helper()
	if running == nil {
		var err error
		running, err = lab.Start(context.Background(), lab.Options{})
		must(t, err)
	}
	must(t, running.Wipe(t.Context()))
	return running
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
