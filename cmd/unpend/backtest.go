package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/history"
)

func newBacktestCommand() *cobra.Command {
	var flags historyFlags
	format := print.Text
	cmd := &cobra.Command{
		Use:   "backtest PROPOSED",
		Short: "Play the ended incidents through a proposed config file and the current one",
		Long: `Says how many alerts and mentions each channel would have had, and which incidents would have been missed. It sends
nothing. The current config is that of --config, and says where NATS is. The environment and the flags apply to both.`,
		Example: `  unpend config backtest calmer.yaml --config unpend.yaml
  kubectl -n unpend exec -i deploy/unpend -- unpend config backtest /dev/stdin <calmer.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.parse(); err != nil {
				return err
			}
			current, err := cli.LoadForReading(cli.ConfigSource(cmd))
			if err != nil {
				return err
			}
			if err := cmd.Flags().Set("config", args[0]); err != nil {
				return err
			}
			source := cli.ConfigSource(cmd)
			source.RefuseEmpty = true
			proposed, err := config.LoadAssumingSecrets(source)
			if err != nil {
				return fmt.Errorf("the proposed config: %w", err)
			}
			backtest := history.NewBacktest(current, proposed, incident.Replay, flags.filter)
			if err := flags.read(cmd, current.NATS, func(ctx context.Context, store history.Store) error {
				return store.Each(ctx, 0, func(_ uint64, s history.Summary) { backtest.Add(s) })
			}); err != nil {
				return err
			}
			if err := backtest.Finish(cmd.Context()); err != nil {
				return err
			}
			return print.Backtest(cmd.OutOrStdout(), format, backtest)
		},
	}
	// --cluster is a setting here.
	flags.register(cmd.Flags(), "clusters")
	cmd.Flags().VarP(&format, "output", "o", "text, json or yaml")
	return cmd
}
