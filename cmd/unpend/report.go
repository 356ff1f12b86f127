package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/history"
)

const noHistory = "This NATS account holds no history: it is made when the first incident ends, " +
	"unless history.keepFor is 0, and nats.subscribers do not see it. Run this beside the daemon, with its config."

// historyFlags choose ended incidents.
type historyFlags struct {
	nats   cli.NATSFlags
	since  string
	filter history.Filter
}

func (h *historyFlags) register(flags *pflag.FlagSet, clusterFlag string) {
	flags.StringVar(&h.since, "since", "30d", "only incidents that ended within this `duration`")
	flags.StringSliceVarP(&h.filter.Namespaces, "namespace", "n", nil, "only namespaces that match these `patterns`")
	flags.StringSliceVar(&h.filter.Clusters, clusterFlag, nil, "only clusters that match these `patterns`")
}

func (h *historyFlags) parse() (err error) {
	h.filter.From, err = cli.Since(h.since)
	return errors.Join(err, cli.CheckPatterns(slices.Concat(h.filter.Namespaces, h.filter.Clusters)))
}

// read is not called if there is no history. That is only warned of, as every new install has none.
func (h *historyFlags) read(cmd *cobra.Command, settings config.NATS, read func(context.Context, history.Store) error) error {
	reader, err := h.nats.Connect(cmd, settings, true)
	if err != nil {
		return err
	}
	defer reader.Close()
	store := history.NewStore(reader)
	return reader.Guard(cmd.Context(), func(ctx context.Context) error {
		switch extent, err := store.Extent(ctx); {
		case err != nil:
			return err
		case extent.Stream == 0:
			cmd.PrintErrln(noHistory)
			return nil
		default:
			return read(ctx, store)
		}
	})
}

func newReportCommand() *cobra.Command {
	var flags historyFlags
	var by string
	format := print.ReportFormat{Format: print.Text}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Sum up the ended incidents: how many, how long stuck, and which workloads again and again",
		Long:  "Reads the history on NATS, of every cluster that publishes there. Beside the daemon, it needs no login.",
		Example: `  kubectl -n unpend exec deploy/unpend -- unpend report
  unpend report --config unpend.yaml --since 7d --by label:team -o csv`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			grouping, err := history.ParseGrouping(by)
			if err := errors.Join(err, flags.parse()); err != nil {
				return err
			}
			cfg, err := cli.LoadForReading(cli.FileSource(flags.nats.ConfigFile))
			if err != nil {
				return err
			}
			var entries []history.Entry
			if err := flags.read(cmd, cfg.NATS, func(ctx context.Context, store history.Store) (err error) {
				entries, err = history.NewLedger(store).Entries(ctx)
				return err
			}); err != nil {
				return err
			}
			return print.Report(cmd.OutOrStdout(), format.Format, history.NewReport(entries, flags.filter, grouping))
		},
	}
	flags.register(cmd.Flags(), "cluster")
	flags.nats.Register(cmd.Flags())
	cmd.Flags().StringVar(&by, "by", "cause", "a row for each `key`: cause, namespace, pool, channel, cluster or label:KEY")
	cmd.Flags().VarP(&format, "output", "o", "text, json, yaml or csv")
	return cmd
}
