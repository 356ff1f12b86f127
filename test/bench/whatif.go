package main

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/test/bench/fleet"
)

// whatif holds each question against explain -A, which only reads a cluster where nothing is stuck.
func (b *bench) whatif(ctx context.Context) error {
	r, err := b.startReplay(fleet.Size{Nodes: 1000, Pods: 30_000, Claims: 1000})
	if err != nil {
		return err
	}
	defer r.Close()
	b.note("%s", r.size)
	reading, err := b.explain(ctx, r.kubeconfig, 0)
	if err != nil {
		return err
	}
	for _, question := range []struct {
		what  string
		args  []string
		times float64
	}{
		{"losing a zone", []string{"lose", "-l", corev1.LabelTopologyZone + "=north-a"}, maxLoseZoneRatio},
		{"each-node", []string{"each-node"}, maxEachNodeRatio},
	} {
		used, output, err := b.command(ctx, r.kubeconfig, append([]string{"whatif"}, question.args...)...)
		if err != nil {
			return err
		}
		verdict, _, _ := strings.Cut(output, "\n")
		b.note("%s", verdict)
		b.show(
			figure{what: question.what + ", CPU", unit: "s", value: used.cpu, versus: "reading the cluster", baseline: reading.cpu, atMostTimes: &question.times},
			figure{what: "its peak", unit: "MiB", value: used.peak, atMost: new(maxWhatifPeak)},
		)
	}
	return nil
}
