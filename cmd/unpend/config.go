package main

import (
	"github.com/spf13/cobra"

	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
	"github.com/unpend/unpend/config"
)

func newConfigCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Check or print the settings that unpend run would use, see where an alert would go, or try others on past incidents",
		Args:  cobra.NoArgs,
		// Without a function of its own, cobra would answer a misspelt subcommand with the help and status 0.
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	config.AddFlags(cmd.PersistentFlags())
	cmd.AddCommand(&cobra.Command{
		Use:   "check [FILE]",
		Short: "Check the file, the environment and the flags, without connecting to anything",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, file, err := cli.LoadNamedConfig(cmd, args)
			if err != nil {
				return err
			}
			return print.ValidConfig(cmd.OutOrStdout(), cfg, file)
		},
	}, &cobra.Command{
		Use:   "print [FILE]",
		Short: "Print the settings in force as a config file, without their secrets",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, _, err := cli.LoadNamedConfig(cmd, args)
			if err != nil {
				return err
			}
			return print.Config(cmd.OutOrStdout(), cfg)
		},
	}, newRouteCommand(), newBacktestCommand())
	return cmd
}
