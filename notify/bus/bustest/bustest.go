// Package bustest gives tests a real, embedded bus.
package bustest

import (
	"log/slog"
	"testing"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
)

// Settings are the defaults with a new data directory and no port. For a free port, set Listen to 127.0.0.1:0
// and ask the bus for its URL.
func Settings(t testing.TB) config.NATS {
	settings := config.Default().NATS
	settings.Listen, settings.DataDir = "", t.TempDir()
	return settings
}

// New opens a bus with Settings.
func New(t testing.TB) *bus.Bus {
	t.Helper()
	return Open(t, Settings(t))
}

// Open opens a bus that closes with the test. For a restart, close it earlier and open the same settings again.
func Open(t testing.TB, settings config.NATS) *bus.Bus {
	t.Helper()
	b, err := bus.Open(t.Context(), settings, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}
