package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/manifest"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
)

func newCheckCommand() *cobra.Command {
	var source cli.Source
	var manifests []string
	format := print.CheckFormat{Format: print.Text}
	cmd := &cobra.Command{
		Use:   "check -f MANIFEST",
		Short: "Say whether a manifest's workloads would be scheduled, before applying it",
		Long: `Simulates a manifest on the cluster of your kubeconfig, or on a snapshot, and changes nothing. Every replica of every
workload must get a node, all of them together. Exits with 1 if something would be stuck or refused, or if a
scheduling field stands where it does nothing.`,
		Example: `  unpend check -f deploy/
  helm template shop ./chart | unpend check -n shop -f - --snapshot cluster.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return check(cmd, &source, manifests, format.Format)
		},
	}
	flags := cmd.Flags()
	source.Register(flags)
	source.RegisterNamespace(flags)
	flags.StringArrayVarP(&manifests, "filename", "f", nil,
		"the `manifest`: a file, a folder, or - for standard input (repeatable)")
	flags.StringArrayVar(&source.Dumps, "snapshot", nil, "check against this `dump`, not the cluster (repeatable)")
	flags.VarP(&format, "output", "o", "text, json, yaml, or github for annotations in a pull request")
	cli.RegisterAdviceConfig(flags)
	return cmd
}

func check(cmd *cobra.Command, source *cli.Source, paths []string, format print.Format) error {
	switch {
	case len(paths) == 0:
		return errors.New("name a manifest with -f, or use -f - for standard input")
	case slices.Contains(paths, cli.Stdin) && slices.Contains(source.Dumps, cli.Stdin):
		return errors.New("standard input cannot be both the manifest and the snapshot; put one in a file")
	}
	cfg, err := cli.LoadAdviceConfig(cmd)
	if err != nil {
		return err
	}
	m, err := manifest.Read(cmd.Context(), paths, cli.Opener(cmd))
	if err != nil {
		return err
	}
	var state cli.State
	if len(source.Dumps) == 0 {
		state, err = source.ReadLive(cmd, m.ObserveLive)
	} else {
		state, err = source.Read(cmd)
	}
	if err != nil {
		return err
	}
	if state.View.Coverage[cluster.KindNode] != cluster.Complete {
		return errors.New("the nodes could not be read, so nothing can be checked; " +
			"use --snapshot with the output of unpend snapshot, taken by someone who may list them")
	}
	options := classifier.NewOptions(cfg, state.Now)
	options.ShowOtherNamespaces = true
	in := m.Input(cmp.Or(state.Namespace, metav1.NamespaceDefault))
	in.Accounts = source.Accounts(cmd.Context(), state, in.Objects)
	result := plan.Check(state.View, in, options)
	unserved, unchecked := m.Unserved(state.View.Minor)
	result.Refusals, result.Unchecked = append(unserved, result.Refusals...), append(slices.Compact(unchecked), result.Unchecked...)
	if err := print.Check(cmd.OutOrStdout(), format, print.NewCheckResult(m, result)); err != nil {
		return err
	}
	if result.Problem() || len(m.Misplaced) > 0 {
		return errProblemFound
	}
	return nil
}
