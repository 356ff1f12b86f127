package watcher

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
	"github.com/unpend/unpend/watcher/listwatch"
)

// Load reads the cluster once. A user who may not read a kind everywhere gets it from namespace alone, unless that
// is empty, and else goes without it. Only pods are required. The missing kinds are in the order of kinds.All,
// without those of an add-on that the cluster shows no sign of.
//
// Each hook sees every object that the view keeps, one at a time and with its kind set. It must not change the
// object, which shares memory with the view.
func Load(
	ctx context.Context, config *rest.Config, namespace string, hooks ...func(runtime.Object),
) (*cluster.View, []MissingKind, error) {
	return loadView(ctx, config, namespace, false, hooks)
}

// LoadWithSpecs is Load of all namespaces, and also keeps the specs of the pods that have a node.
func LoadWithSpecs(ctx context.Context, config *rest.Config) (*cluster.View, []MissingKind, error) {
	return loadView(ctx, config, "", true, nil)
}

func loadView(
	ctx context.Context, config *rest.Config, namespace string, keepSpecs bool, hooks []func(runtime.Object),
) (*cluster.View, []MissingKind, error) {
	mode := listwatch.DecodePruned
	if len(hooks) > 0 {
		mode = listwatch.DecodeWhole
	}
	client, err := listwatch.NewClient(config, mode)
	if err != nil {
		return nil, nil, err
	}
	minor, err := client.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	l := &loader{
		client: client, namespace: namespace, hooks: hooks, missing: map[string]MissingKind{},
		store: newStore(func(_ *cluster.View, _, _ cluster.Object) {}),
	}
	l.store.trimmer.KeepSpecs = keepSpecs
	all := kinds.All()
	// Pods come first: they decide which events are worth keeping.
	if err := l.load(ctx, all[0]); err != nil {
		return nil, nil, err
	}
	lists, ctx := errgroup.WithContext(ctx)
	lists.SetLimit(listwatch.MaxConcurrentLists)
	for _, kind := range all[1:] {
		lists.Go(func() error { return l.load(ctx, kind) })
	}
	if err := lists.Wait(); err != nil {
		return nil, nil, err
	}

	view := l.store.lock.view
	view.Minor = minor
	var missing []MissingKind
	for _, kind := range all {
		found, isMissing := l.missing[kind.Name]
		switch {
		case !isMissing:
			view.Coverage[kind.Name] = cluster.Complete
		case kind.Missed(view):
			missing = append(missing, found)
		}
	}
	return view, missing, nil
}

type loader struct {
	client    *listwatch.Client
	store     *store
	namespace string

	mu      sync.Mutex
	hooks   []func(runtime.Object)
	missing map[string]MissingKind
}

func (l *loader) load(ctx context.Context, kind kinds.Kind) error {
	source := listwatch.SourceOf(kind)
	err := l.client.CheckInstalled(ctx, kind)
	if err == nil {
		err = l.list(ctx, source)
	}
	if apierrors.IsForbidden(err) && l.namespace != "" {
		switch {
		case kind.Name == cluster.KindNamespace:
			err = l.getOwnNamespace(ctx, source)
		case kind.Namespaced && source.Namespace == "":
			err = l.listInOwnNamespace(ctx, source)
		}
	}
	switch {
	case err == nil, errors.Is(err, listwatch.ErrNotInstalled):
	case listwatch.IsRefused(err) && kind.Name != cluster.KindPod, kind.BestEffort() && ctx.Err() == nil:
		l.markMissing(missingKind(kind, err))
	default:
		return fmt.Errorf("listing %s: %w", source, err)
	}
	return nil
}

func (l *loader) list(ctx context.Context, source listwatch.Source) error {
	_, err := l.client.ListPages(ctx, source, func(object runtime.Object) { l.keep(source.Kind, object) })
	return err
}

func (l *loader) listInOwnNamespace(ctx context.Context, source listwatch.Source) error {
	source.Namespace = l.namespace
	err := l.list(ctx, source)
	// Of other namespaces' objects, only pods bear on this one's workloads.
	if err == nil && source.Name == cluster.KindPod {
		l.markMissing(MissingKind{Kind: source.Kind, Namespace: l.namespace})
	}
	return err
}

func (l *loader) getOwnNamespace(ctx context.Context, source listwatch.Source) error {
	own, err := l.client.Get(ctx, source, l.namespace)
	if err == nil {
		l.keep(source.Kind, own)
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	l.markMissing(MissingKind{Kind: source.Kind, Namespace: l.namespace})
	return nil
}

func (l *loader) keep(kind kinds.Kind, object runtime.Object) {
	if _, kept := l.store.put(kind, object); !kept || len(l.hooks) == 0 {
		return
	}
	object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind())
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, hook := range l.hooks {
		hook(object)
	}
}

func (l *loader) markMissing(missing MissingKind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.missing[missing.Kind.Name] = missing
}
