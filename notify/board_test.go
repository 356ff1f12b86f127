package notify

import (
	"fmt"
	"log/slog"
	"runtime"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// BenchmarkLoad measures a start with 2,000 open incidents, without NATS' share, and what stays in memory after it.
func BenchmarkLoad(b *testing.B) {
	const incidents = 2000
	bucket := &memoryBucket{values: map[string]stored{}}
	fresh := func() *Notifier {
		return newNotifier(Options{Config: config.Default, Logger: slog.New(slog.DiscardHandler)}, bucket, nil, nil)
	}
	recorder := fresh()
	w := &world{publish: func(e event.Event) {
		if err := recorder.receive(b.Context(), e); err != nil {
			b.Fatal(err)
		}
	}}
	for i := range incidents {
		w.stuck(fmt.Sprint("svc-", i)).open()
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	var n *Notifier
	for b.Loop() {
		n = fresh()
		if err := n.load(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric((heap()-before)/incidents, "held-B/incident")
	if age := queueAge(n.board.allEntries()); age == 0 || age > time.Hour {
		b.Fatalf("the board was not filled: its queue is %v old", age)
	}
	runtime.KeepAlive(w)
}
