package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
	"github.com/unpend/unpend/config"
)

// routeOptions is the flags of config route.
type routeOptions struct {
	source cli.Source
	labels map[string]string
	cause  string
	// These too replace what is read.
	severity, kind, priorityClass, pool string
	at                                  string
}

func newRouteCommand() *cobra.Command {
	var o routeOptions
	cmd := &cobra.Command{
		Use:   "route [POD | KIND/NAME]",
		Short: "Show where a workload's alert would go, when, and why",
		Long: `Shows where a workload's alert would go, when, and why. It sends nothing, and the workload need not be stuck.

With a name, it reads the workload's labels, annotations and cause from the cluster, or from a dump with -f.
With none, it needs no cluster and goes by -n and the flags that suppose a fact.`,
		Example: `  unpend config route deploy/web -n shop --config unpend.yaml
  unpend config route -n payments-eu --label team=payments --cause pvc --config unpend.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := cli.ParseTarget(args)
			if err != nil {
				return err
			}
			if o.cause != "" && !slices.Contains(event.Causes(), event.Cause(o.cause)) {
				return fmt.Errorf("--cause: there is no cause %q; use one of %v", o.cause, event.Causes())
			}
			if err := checkChoices("--severity", strings.Fields(o.severity), event.Severities()); err != nil {
				return err
			}
			at := time.Now()
			if o.at != "" {
				if at, err = time.Parse(time.RFC3339, o.at); err != nil {
					return fmt.Errorf("--at: %q is not a time; write it like 2027-01-15T18:00:00Z", o.at)
				}
			}
			cfg, err := config.LoadAssumingSecrets(cli.ConfigSource(cmd))
			if err != nil {
				return err
			}
			state, keys, err := o.workloads(cmd, target)
			if err != nil {
				return err
			}
			var tests []print.RouteTest
			for _, key := range keys {
				data := o.incidentOf(cfg, state, key)
				tests = append(tests, print.RouteTest{Data: data, At: at, Policy: incident.PolicyFor(cfg, state.View, key, data, at)})
			}
			return print.Routes(cmd.OutOrStdout(), cfg, tests)
		},
	}
	flags := cmd.Flags()
	o.source.Register(flags)
	o.source.RegisterNamespace(flags)
	o.source.RegisterDumps(flags)
	flags.StringToStringVarP(&o.labels, "label", "l", nil,
		"suppose that the pods have this label, as `key=value` (repeatable)")
	flags.StringVar(&o.cause, "cause", "", "suppose this cause, such as taint, resource or pvc")
	flags.StringVar(&o.severity, "severity", "", "suppose this severity: critical, warning or info")
	flags.StringVar(&o.kind, "kind", "", "with no name, suppose this kind of workload, such as Job")
	flags.StringVar(&o.priorityClass, "priority-class", "", "suppose that the pods have this priority class")
	flags.StringVar(&o.pool, "pool", "", "suppose that the pods belong in this node pool")
	flags.StringVar(&o.at, "at", "", "apply the overrides of this `time`, such as 2027-01-15T18:00:00Z (default: now)")
	return cmd
}

// workloads finds the target. With no target, it gives a nameless workload in an empty cluster.
func (o *routeOptions) workloads(cmd *cobra.Command, target cli.Target) (cli.State, []cluster.WorkloadKey, error) {
	if target.IsZero() {
		if o.source.Namespace == "" || len(o.source.Dumps) > 0 {
			return cli.State{}, nil, errors.New("name a workload, as in deploy/web; " +
				"or, with no cluster and no dump, describe one with -n, --label and --cause")
		}
		return cli.State{View: cluster.NewView()}, []cluster.WorkloadKey{{Namespace: o.source.Namespace, Kind: o.kind}}, nil
	}
	state, err := o.source.Read(cmd)
	if err != nil {
		return state, nil, err
	}
	keys, err := state.Workloads(target)
	return state, keys, err
}

// incidentOf gives what the watcher would publish for a workload, with what the flags suppose.
func (o *routeOptions) incidentOf(cfg *config.Config, state cli.State, key cluster.WorkloadKey) event.Data {
	routing := incident.Routing(state.View, key)
	maps.Copy(routing.Labels, o.labels)
	options := classifier.NewOptions(cfg, state.Now)
	options.SkipGracePeriod = true
	diagnosis, stuck := classifier.Diagnose(state.View, key, options)
	if supposed := event.Cause(o.cause); !stuck || supposed != "" && supposed != diagnosis.Cause {
		workload := event.Workload{Kind: key.Kind, Name: key.Name}
		diagnosis = event.Diagnosis{
			Namespace: key.Namespace, Workload: workload, Cause: supposed,
			Severity: diagnosis.Severity, Pool: diagnosis.Pool, PriorityClass: diagnosis.PriorityClass, Priority: diagnosis.Priority,
		}
	}
	diagnosis.Severity, diagnosis.Pool = cmp.Or(event.Severity(o.severity), diagnosis.Severity), cmp.Or(o.pool, diagnosis.Pool)
	diagnosis.PriorityClass = cmp.Or(o.priorityClass, diagnosis.PriorityClass)
	return event.Data{Incident: event.Incident{Cluster: cfg.Cluster}, Routing: routing, Diagnosis: diagnosis}
}
