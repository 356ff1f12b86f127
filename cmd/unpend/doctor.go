package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/doctor"
	"github.com/unpend/unpend/config"
)

func newDoctorCommand() *cobra.Command {
	var options doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the cluster, the permissions, NATS and Slack, and say how to fix what fails",
		Long: `Check all that unpend run needs, with the same config, variables and flags: the API server, each permission,
NATS, the Slack tokens and their scopes, every channel that a route or an annotation names, and Alertmanager.

It is safe beside a running daemon, and posts nothing without --test-alert. The exit status is 1 if it finds a problem.
A warning, such as a missing optional permission, leaves it at 0.`,
		Example: `  unpend doctor --config unpend.yaml
  unpend doctor --as system:serviceaccount:unpend:unpend
  kubectl -n unpend exec deploy/unpend -- unpend doctor --test-alert --to '#payments'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.To != "" && !options.TestAlert {
				return errors.New("--to says where a test alert goes; add --test-alert")
			}
			cfg, err := config.Load(cli.ConfigSource(cmd))
			if err != nil {
				return err
			}
			options.Config = cfg
			healthy, err := doctor.Run(cmd.Context(), options, cmd.OutOrStdout())
			if err == nil && !healthy {
				return errProblemFound
			}
			return err
		},
	}
	flags := cmd.Flags()
	config.AddFlags(flags)
	options.Kube.Register(flags)
	flags.StringVar(&options.As, "as", "", "check this user's permissions, such as system:serviceaccount:unpend:unpend")
	flags.BoolVar(&options.TestAlert, "test-alert", false, "send a test alert to the default channel")
	flags.StringVar(&options.To, "to", "",
		"send the test alert to this channel instead, or with \"all\" to every channel and webhook")
	return cmd
}
