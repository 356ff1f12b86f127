package daemon

import (
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// limitShare leaves room in the container for the program's own pages, which the Go runtime does not count.
	limitShare = 0.8
	// gcPercent is below Go's 100 because the heap is mostly the view, and garbage comes only with a list.
	gcPercent = 70
)

// tuneMemory makes the garbage collector work harder before the container's limit is reached.
// GOMEMLIMIT and GOGC go first.
func tuneMemory(logger *slog.Logger) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if _, err := memlimit.Set(memlimit.WithRatio(limitShare)); err != nil {
		logger.Debug("found no memory limit to honour", "error", err)
	}
}
