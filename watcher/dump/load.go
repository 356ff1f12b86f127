package dump

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
)

// Dump is a cluster as it was saved.
type Dump struct {
	View *cluster.View
	// Taken is when it was saved. It is zero unless it is a snapshot or has Leases, which are renewed all the time.
	Taken time.Time
	// Accounts has the ServiceAccounts, which a View does not hold.
	Accounts []cluster.Key
	// PassedOver has an error for each file in a folder that could not be read, and showed no object that unpend uses.
	PassedOver []error
}

// Load reads paths as Objects does. Of two objects with the same name, the later one counts.
func Load(ctx context.Context, paths []string, open Opener) (Dump, error) {
	return loadView(ctx, paths, open, false)
}

// LoadWithSpecs also keeps the specs of the pods that have a node.
func LoadWithSpecs(ctx context.Context, paths []string, open Opener) (Dump, error) {
	return loadView(ctx, paths, open, true)
}

func loadView(ctx context.Context, paths []string, open Opener, keepSpecs bool) (Dump, error) {
	l := loader{Dump: Dump{View: cluster.NewView()}, evidence: newEvidence()}
	l.trimmer.KeepSpecs = keepSpecs
	r := newReader(ctx, l.add)
	r.passOver = func(file string, err error) {
		l.PassedOver = append(l.PassedOver, err)
		l.evidence.addUnreadable(file)
	}
	r.sawList = l.evidence.addList
	if err := r.readPaths(paths, open); err != nil {
		return Dump{}, err
	}
	if len(l.evidence.files) == 0 && !l.hasSnapshot {
		if l.PassedOver != nil {
			return Dump{}, l.PassedOver[0]
		}
		var names []string
		for _, path := range paths {
			names = append(names, nameOf(path))
		}
		return Dump{}, fmt.Errorf("found no pods, nodes or workloads in %s: "+
			"save them with `unpend snapshot` or `kubectl get -A -o yaml nodes,pods`", strings.Join(names, ", "))
	}
	l.evidence.setCoverage(l.View, l.hasSnapshot)
	if l.View.Minor == 0 {
		l.View.Minor = lowestKubelet(l.View)
	}
	if l.Taken.IsZero() && l.hasLease {
		l.Taken = l.latest
	}
	return l.Dump, nil
}

type loader struct {
	Dump
	trimmer     cluster.Trimmer
	evidence    evidence
	hasSnapshot bool
	hasLease    bool
	// latest is the newest creation or renewal time of any object.
	latest time.Time
}

func (l *loader) add(object Object) error {
	if object.TypeMeta == snapshotType {
		return l.addSummary(object)
	}
	meta, typed := object.Typed.(metav1.Object)
	if !typed {
		var account metav1.PartialObjectMetadata
		if object.Kind == cluster.KindServiceAccount && json.Unmarshal(object.JSON, &account) == nil {
			l.Accounts = append(l.Accounts, cluster.Key{Namespace: cmp.Or(account.Namespace, metav1.NamespaceDefault), Kind: object.Kind, Name: account.Name})
		}
		return nil
	}
	if meta.GetName() == "" {
		return fmt.Errorf("%s: the %s has no metadata.name", object.Position, object.Kind)
	}
	kind, _ := kinds.Of(object.Typed)
	if kind.Namespaced && meta.GetNamespace() == "" {
		meta.SetNamespace(metav1.NamespaceDefault)
	}
	l.evidence.add(object, meta.GetNamespace())
	l.noteTime(meta.GetCreationTimestamp().Time)
	if lease, isLease := object.Typed.(*coordinationv1.Lease); isLease && lease.Spec.RenewTime != nil {
		l.hasLease = true
		l.noteTime(lease.Spec.RenewTime.Time)
	}
	if record, kept := kind.Trim(&l.trimmer, object.Typed); kept {
		l.View.Put(record)
	}
	return nil
}

func (l *loader) noteTime(moment time.Time) {
	if moment.After(l.latest) {
		l.latest = moment
	}
}

func (l *loader) addSummary(object Object) error {
	var summary snapshotSummary
	if err := json.Unmarshal(object.JSON, &summary); err != nil {
		return fmt.Errorf("%s: the snapshot's summary is not valid: %w", object.Position, inPlainWords(err))
	}
	delete(l.evidence.files, object.Position.File)
	l.hasSnapshot, l.Taken, l.View.Minor = true, summary.Taken, summary.ServerMinor
	for _, kind := range summary.Complete {
		l.View.Coverage[kind] = cluster.Complete
	}
	return nil
}

// lowestKubelet gives a minor version that the server has at least, since no kubelet is newer than it.
func lowestKubelet(view *cluster.View) int {
	lowest := 0
	for _, node := range view.Nodes() {
		parsed, err := version.ParseGeneric(node.KubeletVersion)
		if err == nil && (lowest == 0 || int(parsed.Minor()) < lowest) {
			lowest = int(parsed.Minor())
		}
	}
	return lowest
}
