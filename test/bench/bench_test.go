//go:build linux

package main

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

// The scenarios fail by themselves if the daemon or explain misses a stuck workload. No target is checked here.
func TestScenariosRunOnASmallCluster(t *testing.T) {
	for name, want := range map[string]string{
		"storm":  "until all are on NATS",
		"dump":   "explain -f of YAML",
		"whatif": "each-node, CPU",
		"churn":  "condition to classified",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			b := &bench{out: &out, shrink: 50, churnFor: time.Second, heartbeatEvery: kubeletHeartbeat}
			err := b.run(t.Context(), slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return s.name != name }))
			if err != nil || !strings.Contains(out.String(), want) {
				t.Errorf("got the error %v and the output\n%s\nwant the figure %q", err, &out, want)
			}
		})
	}
}

func TestAFigureIsCheckedAgainstEachOfItsTargets(t *testing.T) {
	got := figure{what: "peak", unit: "MiB", value: 120, versus: "informers", baseline: 500, atMost: new(128.0),
		atMostTimes: new(0.2)}
	if want := "| informers: 500 MiB, x0.24 | target 128 MiB: met | target x0.2: MISSED"; !strings.HasSuffix(got.String(), want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
	b := &bench{out: io.Discard}
	b.show(got, figure{value: 1, atMost: new(1.0)})
	if b.missed != 1 {
		t.Errorf("%d figures count as missed", b.missed)
	}
}

func TestDiskIsMeasuredByWhatCompactionLeaves(t *testing.T) {
	for want, series := range map[string][]float64{
		"target x1.1: met":    {6, 9, 7, 11, 7, 8},
		"target x1.1: MISSED": {6, 9, 7, 9, 8, 9},
		"not compared":        {6, 7, 6.9, 9, 8.9, 11},
	} {
		var taken []sample
		for _, size := range series {
			taken = append(taken, sample{stateOnDisk: size})
		}
		var out strings.Builder
		(&bench{out: &out}).showDisk(taken)
		if !strings.Contains(out.String(), want) {
			t.Errorf("for %v got\n%s\nwant %q", series, &out, want)
		}
	}
}
