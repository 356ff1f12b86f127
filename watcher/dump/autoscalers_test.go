package dump

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

func TestADumpOfAutoscalers(t *testing.T) {
	view := load(t, `
apiVersion: v1
kind: List
items:
- {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: batch}, spec: {limits: {cpu: 8}}}
- {apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: batch-abcde}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {namespace: kube-system, name: cluster-autoscaler-status}
  data: {status: "nodeGroups: [{name: general, health: {maxSize: 4}}]"}
`).View
	pool := cluster.Find[*cluster.NodePool](view, cluster.Key{Kind: cluster.KindNodePool, Name: "batch"})
	status := cluster.Find[*cluster.AutoscalerStatus](view, cluster.AutoscalerStatusKey())
	if pool.Limits.Get(corev1.ResourceCPU) != 8000 || len(view.StartingClaims()) != 1 || status.Groups[0].MaxSize != 4 {
		t.Errorf("got %+v, %+v and %+v", pool, view.StartingClaims(), status)
	}
	for _, kind := range []string{cluster.KindNodePool, cluster.KindNodeClaim, cluster.KindConfigMap} {
		if view.Coverage[kind] != cluster.Complete {
			t.Errorf("the coverage of %s is %v", kind, view.Coverage[kind])
		}
	}
}

func TestOtherPoolsAndConfigMapsAreUnknownObjects(t *testing.T) {
	for _, text := range []string{
		`{"apiVersion":"hypershift.openshift.io/v1beta1","kind":"NodePool","metadata":{"name":"a"},"spec":{"limits":7}}`,
		`{"apiVersion":"karpenter.sh/v1beta1","kind":"NodePool","metadata":{"name":"a"}}`,
		`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","namespace":"kube-system"},"data":{"port":80}}`,
		`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"cluster-autoscaler-status","namespace":"shop"}}`,
		`{"apiVersion":"v1","kind":"ConfigMap","metadata":7}`,
		`{"apiVersion":"v1","kind":"ConfigMap"}`,
		`{"apiVersion":"v1","kind":"configmap"}`,
	} {
		view := load(t, podJSON+text).View
		for _, kind := range []string{cluster.KindNodePool, cluster.KindConfigMap} {
			if got := slices.Collect(view.All(kind)); len(got) > 0 || view.Coverage[kind] != cluster.Unsure {
				t.Errorf("%s gives %v, with the coverage %v", text, got, view.Coverage[kind])
			}
		}
	}
}

func TestASnapshotHoldsNoOtherConfigMap(t *testing.T) {
	other := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "a"}, Data: map[string]string{"status": planted}}
	if text := snapshotOf(t, other); strings.Contains(text, "ConfigMap") {
		t.Errorf("got %s", text)
	}
}
