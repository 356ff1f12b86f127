// Command bench measures unpend as a whole process, and prints each figure beside its baseline and its target.
// It exits with 1 if a target is missed at full size.
// It reads /proc, so it runs on Linux. All load goes to servers of its own on loopback.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/test/bench/fleet"
)

// bench is one run of the harness.
type bench struct {
	out io.Writer
	dir string
	// shrink divides every count, for a quick trial.
	shrink   int
	churnFor time.Duration
	// heartbeatEvery is how often each node writes its status during the churn.
	heartbeatEvery time.Duration
	// missed counts the figures that are over a target.
	missed int
}

type scenario struct {
	name, about string
	run         func(*bench, context.Context) error
}

var scenarios = []scenario{
	{"lab", "memory, CPU to sync and latency on a real control plane", (*bench).lab},
	{"limit", "memory and CPU at Kubernetes' limit, through a relist (replay server)", (*bench).limit},
	{"storm", "10,000 pods get stuck at once (replay server)", (*bench).storm},
	{"growth", "ten times the nodes, the pods and the incidents (replay server)", (*bench).growth},
	{"dump", "explain -f on a dump of Kubernetes' limit", (*bench).dump},
	{"whatif", "losing a zone, and each node, on 1,000 nodes (replay server)", (*bench).whatif},
	{"churn", "200 pod updates a second, with 500 incidents open (replay server)", (*bench).churn},
}

// scenarioTimeout bounds each scenario, beyond the length of the churn.
const scenarioTimeout = 30 * time.Minute

func main() {
	b := &bench{out: os.Stdout}
	flag.IntVar(&b.shrink, "shrink", 1, "divide every count by this, from 1 to 50; the targets are for 1")
	flag.DurationVar(&b.churnFor, "churn-for", 20*time.Minute, "how long the churn lasts, from 1s to 2h")
	flag.DurationVar(&b.heartbeatEvery, "heartbeat-every", kubeletHeartbeat,
		"how often each node writes its status in the churn, from 1s; the CPU target is for the default")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] [scenario]...\n\nScenarios, all by default:")
		for _, s := range scenarios {
			fmt.Fprintf(os.Stderr, "  %-7s %s\n", s.name, s.about)
		}
		fmt.Fprintln(os.Stderr, "\nFlags:")
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool {
		return flag.NArg() > 0 && !slices.Contains(flag.Args(), s.name)
	})
	inRange := b.shrink >= 1 && b.shrink <= 50 && b.churnFor >= time.Second && b.churnFor <= 2*time.Hour
	if len(chosen) < flag.NArg() || !inRange || b.heartbeatEvery < time.Second {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, chosen)
	stop()
	if err == nil && b.missed > 0 && b.shrink == 1 {
		err = fmt.Errorf("%s missed a target", words.Count(b.missed, "figure"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, chosen []scenario) (err error) {
	b.dir, err = os.MkdirTemp("", "unpend-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	for _, s := range chosen {
		fmt.Fprintf(b.out, "\n== %s: %s\n", s.name, s.about)
		ctx, cancel := context.WithTimeout(ctx, scenarioTimeout+b.churnFor)
		err := s.run(b, ctx)
		cancel()
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintln(b.out, "load average at the end:", loadAverage())
	}
	return nil
}

func (b *bench) count(full int) int { return max(1, full/b.shrink) }

// size keeps ten nodes at least, so that one of them is tainted.
func (b *bench) size(full fleet.Size) fleet.Size {
	return fleet.Size{
		Nodes: max(10, full.Nodes/b.shrink), Pods: full.Pods / b.shrink,
		Claims: full.Claims / b.shrink, Events: full.Events / b.shrink,
	}
}

// largest is as large as Kubernetes supports.
var largest = fleet.Size{Nodes: 5000, Pods: 150_000, Claims: 5000, Events: 50_000}
