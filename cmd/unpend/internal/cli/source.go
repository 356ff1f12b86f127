package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
	"github.com/unpend/unpend/watcher"
	"github.com/unpend/unpend/watcher/dump"
)

// Source is where a command gets its view of the cluster: from dumps if there are any, and else from the API server.
type Source struct {
	KubeFlags
	Dumps         []string
	AllNamespaces bool
}

// RegisterDumps adds -f and --filename.
func (s *Source) RegisterDumps(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&s.Dumps, "filename", "f", nil,
		"read this `dump`, folder, or - for standard input, not the cluster (repeatable)")
}

// Read reads the dumps, or the live cluster if there are none.
func (s *Source) Read(cmd *cobra.Command) (State, error) {
	if len(s.Dumps) == 0 {
		return s.ReadLive(cmd)
	}
	return s.readDumps(cmd, dump.Load)
}

// ReadWhole is Read with the spec of every pod. It fails without all nodes and all pods.
func (s *Source) ReadWhole(cmd *cobra.Command) (state State, err error) {
	if len(s.Dumps) > 0 {
		state, err = s.readDumps(cmd, dump.LoadWithSpecs)
	} else {
		state, err = s.readLive(cmd, func(config *rest.Config, _ string) (*cluster.View, []watcher.MissingKind, error) {
			return watcher.LoadWithSpecs(cmd.Context(), config)
		})
	}
	switch {
	case err != nil:
		return state, err
	case state.View.Coverage[cluster.KindNode] != cluster.Complete || state.View.Coverage[cluster.KindPod] != cluster.Complete:
		return state, errors.New("some nodes, or the pods of other namespaces, may be missing here, so nothing could be called safe; " +
			"use the output of unpend snapshot, taken by someone who may list them all")
	}
	return state, nil
}

func (s *Source) readDumps(cmd *cobra.Command, load func(context.Context, []string, dump.Opener) (dump.Dump, error)) (State, error) {
	saved, err := load(cmd.Context(), s.Dumps, Opener(cmd))
	if err != nil {
		return State{}, err
	}
	state := State{View: saved.View, Now: saved.Taken, Namespace: s.Namespace, Accounts: saved.Accounts}
	if state.Now.IsZero() {
		state.Now = time.Now()
	}
	if s.AllNamespaces {
		state.Namespace = ""
	}
	return state, print.PassedOver(cmd.ErrOrStderr(), saved.PassedOver)
}

// ReadLive hands each object that it keeps to the hooks, and says on standard error what it may not read.
func (s *Source) ReadLive(cmd *cobra.Command, hooks ...func(runtime.Object)) (State, error) {
	return s.readLive(cmd, func(config *rest.Config, namespace string) (*cluster.View, []watcher.MissingKind, error) {
		return watcher.Load(cmd.Context(), config, namespace, hooks...)
	})
}

func (s *Source) readLive(cmd *cobra.Command, load func(*rest.Config, string) (*cluster.View, []watcher.MissingKind, error)) (State, error) {
	live, err := s.Cluster()
	if err != nil {
		return State{}, err
	}
	// The time is taken before the read. By the end of a long read, the scheduler's Lease would look stale.
	state := State{Now: time.Now(), Namespace: live.Namespace}
	if s.AllNamespaces {
		state.Namespace = ""
	}
	view, missing, err := load(live.Config, state.Namespace)
	if apierrors.IsForbidden(err) && cmd.Flag("namespace") != nil {
		return State{}, fmt.Errorf("%w, or give -n a namespace whose pods you may list", live.Explain(err))
	}
	if err != nil {
		return State{}, live.Explain(err)
	}
	state.View = view
	return state, print.MissingKinds(cmd.ErrOrStderr(), missing)
}

// State is a cluster at one moment.
type State struct {
	View *cluster.View
	Now  time.Time
	// Namespace is the one that was asked for. It is empty for all of them.
	Namespace string
	// Accounts has a dump's ServiceAccounts.
	Accounts []cluster.Key
}

// Workloads gives the workloads that the target names or, for the zero Target, all that may be stuck.
func (s State) Workloads(target Target) ([]cluster.WorkloadKey, error) {
	if err := checkNamespace(s.View, s.Namespace); err != nil {
		return nil, err
	}
	if target.IsZero() {
		return s.candidates(), nil
	}
	return target.resolve(s.View, s.Namespace)
}

// Stuck gives the stuck workloads, at far less cost than diagnosing them.
func (s State) Stuck() []cluster.WorkloadKey {
	return slices.DeleteFunc(s.candidates(), func(key cluster.WorkloadKey) bool {
		return classifier.Stuck(s.View, key, s.Now).Count() == 0
	})
}

func (s State) candidates() []cluster.WorkloadKey {
	return slices.DeleteFunc(classifier.Candidates(s.View), func(key cluster.WorkloadKey) bool {
		return s.Namespace != "" && key.Namespace != s.Namespace
	})
}
