package watcher_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher"
	"github.com/unpend/unpend/watcher/dump"
	"github.com/unpend/unpend/watcher/kinds"
)

const karpenterCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: %[1]s, plural: %[2]s}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

const autoscalerObjects = `
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: batch}, spec: {limits: {cpu: 0}}}
---
{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: batch-abcde, labels: {karpenter.sh/nodepool: batch}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: kube-system, name: cluster-autoscaler-status}
data: {status: "nodeGroups: [{name: general, health: {maxSize: 4}}]", token: hunter2}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: other}, data: {status: hunter2}}
---
apiVersion: v1
kind: Event
metadata: {namespace: default, name: no-capacity}
involvedObject: {kind: NodeClaim, name: batch-gone}
reason: InsufficientCapacityError
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: no-scale-up}
involvedObject: {kind: Pod, namespace: shop, name: stuck}
reason: NotTriggerScaleUp
`

var autoscalerKinds = []string{cluster.KindNodePool, cluster.KindNodeClaim, cluster.KindConfigMap}

func autoscalerRecords(view *cluster.View) (records []cluster.Object) {
	for _, kind := range autoscalerKinds {
		records = slices.AppendSeq(records, view.All(kind))
	}
	for _, event := range view.ScaleEvents(cluster.ReasonInsufficientCapacity) {
		records = append(records, event)
	}
	return records
}

func missingKinds(t *testing.T, config *rest.Config) (names []string) {
	t.Helper()
	_, missing, err := watcher.Load(t.Context(), config, "")
	must(t, err)
	for _, kind := range missing {
		names = append(names, kind.Kind.Name)
	}
	return names
}

func TestAutoscalersMayBeAbsentForbiddenOrInstalledLater(t *testing.T) {
	l, ctx := sharedLab.Empty(t), t.Context()
	must(t, l.Create(ctx, objects.Pod("shop", "stuck", nowhere), objects.Node("a", objects.Label(cluster.LabelNodePool, "batch"))))
	var others []string
	for _, kind := range kinds.All() {
		if !slices.Contains(autoscalerKinds, kind.Name) {
			others = append(others, kind.Resource)
		}
	}
	without := userWho(t, "no-autoscalers", "", listAndWatch, others...)
	with := userWho(t, "autoscalers", "", listAndWatch, append(others, "nodepools", "nodeclaims")...)
	must(t, l.Grant(ctx, "autoscalers", "kube-system", rbacv1.PolicyRule{
		APIGroups: []string{""}, Verbs: listAndWatch, Resources: []string{"configmaps"}, ResourceNames: []string{"cluster-autoscaler-status"},
	}))

	t.Log("absent, with or without the permissions")
	w, limited := watch(t, with), watch(t, without)
	must(t, limited.Check())
	if log, missing := w.logged()+limited.logged(), missingKinds(t, without); log != "" || missing != nil {
		t.Errorf("%v are missing, and the log is:\n%s", missing, log)
	}

	t.Log("installed")
	must(t, l.Apply(ctx, fmt.Sprintf(karpenterCRD, "NodePool", "nodepools")+"---"+fmt.Sprintf(karpenterCRD, "NodeClaim", "nodeclaims")))
	defer kubectl(t, l, "delete crd nodepools.karpenter.sh nodeclaims.karpenter.sh")
	must(t, lab.Eventually(ctx, func() error { return l.Apply(ctx, autoscalerObjects) }))
	defer kubectl(t, l, "-n kube-system delete configmap cluster-autoscaler-status other")
	var live []cluster.Object
	must(t, lab.Until(ctx, "a pool, a claim, the status and the event", func() bool {
		w.Read(func(view *cluster.View) { live = autoscalerRecords(view) })
		return len(live) == 4
	}))
	pool, status := live[0].(*cluster.NodePool), live[2].(*cluster.AutoscalerStatus)
	if len(pool.Limits) != 1 || time.Since(pool.Edited.Time()) > time.Hour || status.Groups[0].MaxSize != 4 {
		t.Errorf("got %+v and %+v", pool, status)
	}

	t.Log("in a snapshot")
	var saved bytes.Buffer
	snapshot := dump.NewSnapshot(&saved)
	view, _, err := watcher.Load(ctx, l.Config, "", snapshot.Add)
	must(t, err)
	must(t, snapshot.Finish(view, time.Now()))
	if strings.Contains(saved.String(), "hunter2") {
		t.Errorf("the snapshot leaks:\n%s", saved.String())
	}
	loaded, err := dump.Load(ctx, []string{"snapshot"}, func(string) (io.ReadCloser, error) { return io.NopCloser(&saved), nil })
	must(t, err)
	if diff := cmp.Diff(live, autoscalerRecords(loaded.View)); diff != "" {
		t.Errorf("(-live +snapshot):\n%s", diff)
	}
	if loaded.View.Node("a").Capacity == nil {
		t.Error("the node has no capacity")
	}

	t.Log("installed, but forbidden")
	if missing := missingKinds(t, without); !slices.Equal(missing, autoscalerKinds) {
		t.Errorf("%v are missing", missing)
	}
	late := watch(t, without)
	must(t, late.Check())
	must(t, lab.Until(ctx, "a warning for each kind", func() bool { return strings.Count(late.logged(), "no permission") == 3 }))
}
