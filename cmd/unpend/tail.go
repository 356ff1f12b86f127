package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
)

type tailOptions struct {
	printer              print.Tail
	output, since        string
	replay, follow, open bool
	nats                 cli.NATSFlags
}

func newTailCommand() *cobra.Command {
	var o tailOptions
	cmd := &cobra.Command{
		Use:   "tail",
		Short: "Follow, replay or list the incidents on NATS",
		Long: `Prints each incident event on one line, until it is interrupted.

It finds the server as unpend run does, from --config and the environment. Away from the
daemon's machine, --replay, --since and --open need a login from nats.subscribers; the config's first one is used.`,
		Example: `  unpend tail -n 'shop-*' --event opened,resolved
  unpend tail --config unpend.yaml --since 1d --follow=false -o json
  unpend tail --config unpend.yaml --open`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&o.printer.Match.Namespaces, "namespace", "n", nil, "only namespaces that match these `patterns`")
	flags.StringSliceVar(&o.printer.Match.Clusters, "cluster", nil, "only clusters that match these `patterns`")
	flags.StringSliceVar(&o.printer.Match.Causes, "cause", nil, "only these `causes`")
	flags.StringSliceVar(&o.printer.Kinds, "event", nil, "only these `kinds` of event")
	flags.BoolVar(&o.replay, "replay", false, "start with every stored event")
	flags.StringVar(&o.since, "since", "", "start with the stored events of the last `duration`, such as 30m or 1d")
	flags.BoolVarP(&o.follow, "follow", "f", true, "wait for new events; --follow=false stops after the stored ones")
	flags.BoolVar(&o.open, "open", false, "list the open incidents, and stop")
	flags.StringVarP(&o.output, "output", "o", "text", "the `format`: text, or json with one value to a line")
	o.nats.Register(flags)
	return cmd
}

func (o *tailOptions) run(cmd *cobra.Command) error {
	if err := o.validate(); err != nil {
		return err
	}
	var from time.Time
	var err error
	if o.since != "" {
		if from, err = cli.Since(o.since); err != nil {
			return err
		}
	}
	if o.printer.Config, err = cli.LoadForReading(cli.FileSource(o.nats.ConfigFile)); err != nil {
		return err
	}
	replay := o.replay || o.since != "" || !o.follow
	reader, err := o.nats.Connect(cmd, o.printer.Config.NATS, o.open || replay)
	if err != nil {
		return err
	}
	defer reader.Close()

	o.printer.Out, o.printer.JSON = cmd.OutOrStdout(), o.output == "json"
	switch {
	case o.open:
		return reader.OpenIncidents(cmd.Context(), o.printer.Incident)
	case replay:
		return reader.Replay(cmd.Context(), from, o.follow, o.printer.Event)
	default:
		return reader.Live(cmd.Context(), func() { cmd.PrintErrln("Waiting for events. Ctrl-C stops.") }, o.printer.Event)
	}
}

func (o *tailOptions) validate() error {
	if err := cli.CheckPatterns(slices.Concat(o.printer.Match.Namespaces, o.printer.Match.Clusters)); err != nil {
		return err
	}
	switch {
	case o.output != "text" && o.output != "json":
		return fmt.Errorf("-o %q is not a format; use text or json", o.output)
	case o.open && (o.replay || o.since != "" || len(o.printer.Kinds) > 0):
		return errors.New("--open lists incidents and not events; leave out --replay, --since and --event")
	}
	if err := checkChoices("--cause", o.printer.Match.Causes, event.Causes()); err != nil {
		return err
	}
	return checkChoices("--event", o.printer.Kinds, event.Kinds())
}

func checkChoices[T ~string](flag string, given []string, choices []T) error {
	for _, name := range given {
		if !slices.Contains(choices, T(name)) {
			return fmt.Errorf("%s %q is unknown; use any of %s", flag, name, strings.Trim(fmt.Sprint(choices), "[]"))
		}
	}
	return nil
}
