package web_test

import (
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus/bustest"
)

// BenchmarkPage has 2,000 open incidents of 8 KiB, and 100,000 ended ones of 5,000 workloads.
func BenchmarkPage(b *testing.B) {
	// The embedded server would sync each of the writes that fill it.
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: b.TempDir(), NoSigs: true})
	if err != nil {
		b.Fatal(err)
	}
	if nats.Start(); !nats.ReadyForConnections(time.Minute) {
		b.Fatal("NATS did not start")
	}
	b.Cleanup(nats.Shutdown)
	s := &site{TB: b, config: config.Default()}
	s.config.NATS.URL = nats.ClientURL()
	s.bus = bustest.Open(b, s.config.NATS)
	s.must(s.bus.ProvisionHistory(b.Context(), s.config.History))
	open := func(number int) event.Event {
		e := bustest.Numbered(event.Opened, number, time.Now())
		e.Data.Diagnosis.Notes = strings.Fields(strings.Repeat(strings.Repeat("x", 125)+" ", 58))
		return e
	}
	for number := range 2000 {
		s.store(open(number))
	}
	for number := range 100_000 {
		e := bustest.Numbered(event.Resolved, number%5000, time.Now().Add(-time.Duration(100_000-number)*77*time.Second))
		e.Data.Incident.ID += strconv.Itoa(100_000 + number)
		s.end(e)
	}

	for _, c := range []struct {
		name, path string
		before     func()
	}{
		{"now/first", "/", s.restart},
		{"now/changed", "/", func() { s.store(open(0)) }},
		{"now/unchanged", "/", func() {}},
		{"incident", "/incident?cluster=lab&id=" + open(0).Data.Incident.ID, func() {}},
		{"history/first", "/history?since=90d", s.restart},
		{"history/again", "/history?since=90d", func() {}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.before()
				if answer := s.get(c.path); answer.Code != http.StatusOK {
					b.Fatal(answer.Body)
				}
			}
		})
	}
	b.Run("memory", func(b *testing.B) {
		heap := func() float64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc) / (1 << 20)
		}
		for b.Loop() {
			s.expect("/history?since=90d", http.StatusOK, "100000 incidents")
			s.get("/")
			held := heap()
			s.restart()
			b.ReportMetric(held-heap(), "MiB-held")
		}
	})
}
