// Command cmd keeps a lab with a few nodes up until Ctrl-C.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/lab/programs"
	"github.com/unpend/unpend/test/objects"
)

func main() {
	version := flag.String("version", "", "the Kubernetes version (default $UNPEND_LAB_VERSION, or 1.34.3)")
	workers := flag.Int("workers", 2, "how many nodes to add beside the control plane's")
	installOnly := flag.Bool("install", false, "only install the programs")
	flag.Parse()
	if err := run(*version, *workers, *installOnly); err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(2)
	}
}

func run(version string, workers int, installOnly bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if installOnly {
		_, err := programs.Find(ctx, version, os.Stderr)
		return err
	}
	l, err := lab.Start(ctx, lab.Options{Version: version, Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer l.Close()
	nodes := []objects.Object{objects.Node("control-plane", objects.ControlPlane())}
	for i := range workers {
		nodes = append(nodes, objects.Node(fmt.Sprint("worker-", i+1)))
	}
	if err := l.Create(ctx, nodes...); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "The lab is up until Ctrl-C. In another terminal:")
	fmt.Printf("export KUBECONFIG=%s PATH=%s:\"$PATH\"\n", shellescape.Quote(l.Kubeconfig), shellescape.Quote(l.Bin))
	<-ctx.Done()
	return nil
}
