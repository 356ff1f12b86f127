package main

import (
	"errors"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
)

// whatifCommand is the flags that all of its subcommands share.
type whatifCommand struct {
	source cli.Source
	format print.Format
}

func newWhatifCommand() *cobra.Command {
	w := &whatifCommand{format: print.Text}
	cmd := &cobra.Command{
		Use:   "whatif",
		Short: "Say which workloads a change to nodes would leave Pending, before making it",
		Long: `Plays a change out on the cluster of your kubeconfig, or on a snapshot, and changes nothing. It exits with 1 if a
workload would or may be left Pending, or a disruption budget would hold a drain up.`,
		Example: `  unpend whatif drain worker-1
  unpend whatif lose -l topology.kubernetes.io/zone=eu-west-1a
  unpend whatif taint -l pool=general dedicated=batch:NoSchedule
  unpend whatif each-node -f cluster.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what happens: drain, lose, taint, label, each-node or each-zone, as in: unpend whatif drain NODE")
		},
	}
	cmd.AddCommand(
		w.scenario(whatif.Drain, "", "Cordon nodes and evict their pods, within the disruption budgets"),
		w.scenario(whatif.Lose, "", "Lose nodes with their pods"),
		w.scenario(whatif.Taint, " KEY=VALUE:EFFECT | KEY-", "Add or remove a taint"),
		w.scenario(whatif.Label, " KEY=VALUE | KEY-", "Set or remove a label"),
		w.survey("node", (*whatif.Forecaster).EachNode),
		w.survey("zone", (*whatif.Forecaster).EachZone),
	)
	for _, sub := range cmd.Commands() {
		flags := sub.Flags()
		w.source.Register(flags)
		w.source.RegisterDumps(flags)
		flags.Var(flags.Lookup("filename").Value, "snapshot", "the same as -f: a `dump`")
		flags.VarP(&w.format, "output", "o", "text, json or yaml")
		cli.RegisterAdviceConfig(flags)
	}
	return cmd
}

func (w *whatifCommand) scenario(verb whatif.Verb, edit, short string) *cobra.Command {
	var selector string
	cmd := &cobra.Command{
		Use:               string(verb) + " (NODE... | -l SELECTOR)" + edit,
		Short:             short,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			asked, err := cli.ParseScenario(verb, args, selector)
			if err != nil {
				return err
			}
			view, forecaster, err := w.read(cmd)
			if err != nil {
				return err
			}
			scenario, err := asked.Resolve(view)
			if err != nil {
				return err
			}
			var result whatif.Result
			if err := cli.WithProgress(cmd, &forecaster.Progress, func() { result = forecaster.Foresee(scenario) }); err != nil {
				return err
			}
			return exitFor(result.Verdict, print.Whatif(cmd.OutOrStdout(), w.format, scenario, result))
		},
	}
	cmd.Flags().StringVarP(&selector, "selector", "l", "", "take the nodes whose labels match this `selector`")
	return cmd
}

func (w *whatifCommand) survey(unit string, each func(*whatif.Forecaster) *whatif.Survey) *cobra.Command {
	return &cobra.Command{
		Use:   "each-" + unit,
		Short: "Say whether any one " + unit + " can be lost, the worst first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, forecaster, err := w.read(cmd)
			if err != nil {
				return err
			}
			var survey *whatif.Survey
			if err := cli.WithProgress(cmd, &forecaster.Progress, func() {
				if survey = each(forecaster); w.format != print.Text {
					survey.Diagnose()
				}
			}); err != nil {
				return err
			}
			if len(survey.Rows) == 0 {
				return errors.New("the cluster has no " + unit + " to lose; a node's zone is its label " + corev1.LabelTopologyZone)
			}
			return exitFor(survey.Verdict, print.Survey(cmd.OutOrStdout(), w.format, unit, survey))
		},
	}
}

func (w *whatifCommand) read(cmd *cobra.Command) (*cluster.View, *whatif.Forecaster, error) {
	cfg, err := cli.LoadAdviceConfig(cmd)
	if err != nil {
		return nil, nil, err
	}
	if os.Getenv("GOGC") == "" {
		// Playing out makes much garbage beside a view that stays, and this halves the work of collecting it.
		debug.SetGCPercent(200)
	}
	state, err := w.source.ReadWhole(cmd)
	if err != nil {
		return nil, nil, err
	}
	options := classifier.NewOptions(cfg, state.Now)
	options.ShowOtherNamespaces = true
	return state.View, whatif.New(state.View, options), nil
}

func exitFor(verdict whatif.Verdict, err error) error {
	if err == nil && verdict.Problem() {
		return errProblemFound
	}
	return err
}
