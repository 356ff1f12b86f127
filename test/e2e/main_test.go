// Package e2e tests the unpend binary against a real control plane, real NATS servers and a fake Slack.
package e2e

import (
	"os"
	"testing"

	"github.com/unpend/unpend/test/lab"
)

var sharedLab lab.Shared

func TestMain(m *testing.M) {
	status := m.Run()
	sharedLab.Close()
	os.Exit(status)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
