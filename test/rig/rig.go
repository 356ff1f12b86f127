package rig

import (
	"testing"

	"github.com/unpend/unpend/test/fakeslack"
)

// Rig is a running daemon with a fake Slack and a subscriber, for a test.
type Rig struct {
	*Daemon
	Slack  *fakeslack.Slack
	Events *Subscriber
}

// Start starts a daemon, waits until it is ready, and subscribes to its events. Unless the options bring a Slack, it
// gets a new one with the default channel. All of it ends with the test, which fails on a data race or a panic in the
// daemon, and which shows the daemon's log if it fails.
func Start(t testing.TB, options Options) *Rig {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if options.Slack == nil {
		options.Slack, err = fakeslack.Start(DefaultChannel)
		must(err)
		t.Cleanup(options.Slack.Close)
	}
	r := &Rig{Daemon: Prepare(t, options), Slack: options.Slack}
	must(r.Start(t.Context()))
	r.Events, err = Subscribe(r.NATSURL)
	must(err)
	t.Cleanup(func() {
		if err := r.Events.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// Prepare is NewDaemon for a test that starts the daemon itself. It ends with the test, as for Start.
func Prepare(t testing.TB, options Options) *Daemon {
	t.Helper()
	d, err := NewDaemon(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		const most = 16 << 10
		log := d.Log()
		if err := d.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("the end of unpend's log:\n%s", log[max(0, len(log)-most):])
		}
	})
	return d
}
