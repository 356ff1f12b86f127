package kinds_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
)

// at gives a time of 5 January 2026, after ten o'clock UTC.
func at(minute int) cluster.Timestamp {
	return cluster.Timestamp(time.Date(2026, 1, 5, 10, minute, 0, 0, time.UTC).Unix())
}

// expectRecord checks the record of an object, and that of what a snapshot saves of it. It gives the latter's text.
func expectRecord(t *testing.T, text string, want cluster.Object) (saved string) {
	t.Helper()
	row, _ := kinds.Named(want.Key().Kind)
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{"whole", "scrubbed"} {
		object, err := row.DecodeJSON(encoded)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := row.Trim(new(cluster.Trimmer), object)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", form, diff)
		}
		if encoded, err = json.Marshal(row.Scrub(object)); err != nil {
			t.Fatal(err)
		}
	}
	return string(encoded)
}

func requirement(key, operator string, minValues int, values ...string) cluster.PoolRequirement {
	return cluster.PoolRequirement{MinValues: minValues, NodeSelectorRequirement: corev1.NodeSelectorRequirement{
		Key: key, Operator: corev1.NodeSelectorOperator(operator), Values: values,
	}}
}

func TestANodePoolsRecord(t *testing.T) {
	expectRecord(t, `
metadata:
  name: batch
  creationTimestamp: 2026-01-05T10:00:00Z
  deletionTimestamp: 2026-01-05T10:30:00Z
  managedFields:
  - {manager: helm, time: 2026-01-05T10:00:00Z, fieldsV1: {"f:spec": {"f:template": {}}}}
  - {manager: kubectl-patch, time: 2026-01-05T10:07:00Z, fieldsV1: {"f:spec": {"f:limits": {}}}}
  - {manager: karpenter, time: 2026-01-05T10:08:00Z, fieldsV1: {"f:metadata": {"f:annotations": {}}}}
  - {manager: karpenter, time: 2026-01-05T10:09:00Z, subresource: status, fieldsV1: {"f:status": {}}}
spec:
  weight: 10
  replicas: 0
  limits: {nvidia.com/gpu: 0, nodes: "3", memory: 1e30, cpu: 100}
  disruption: {consolidateAfter: 0s}
  template:
    metadata: {labels: {workload: batch}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      taints: [{key: workload, value: batch, effect: NoSchedule}]
      startupTaints: [{key: cni, effect: NoExecute}]
      requirements:
      - {key: family, operator: In, values: [m6, c6], minValues: 2}
      - {key: cores, operator: Gte, values: ["4"]}
status:
  resources: {cpu: 1500m, memory: "0", nodes: "2"}
  conditions:
  - {type: NodeClassReady, status: "False", reason: NodeClassNotFound, message: gone, lastTransitionTime: 2026-01-05T10:02:00Z}
  - {type: Other, status: "True"}
  - {type: Ready, status: "False"}
`, &cluster.NodePool{
		Name: "batch", Created: at(0), Edited: at(7), Weight: 10, Replicas: new(int64(0)), Deleting: true,
		NodeTemplate: cluster.NodeTemplate{
			Labels:        map[string]string{"workload": "batch"},
			Requirements:  []cluster.PoolRequirement{requirement("family", "In", 2, "m6", "c6"), requirement("cores", "Gte", 0, "4")},
			Taints:        []corev1.Taint{{Key: "workload", Value: "batch", Effect: corev1.TaintEffectNoSchedule}},
			StartupTaints: []corev1.Taint{{Key: "cni", Effect: corev1.TaintEffectNoExecute}},
			Class:         cluster.NodeClassRef{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass", Name: "default"},
		},
		Limits: cluster.Resources{
			{Name: "cpu", Value: 100_000}, {Name: "memory", Value: cluster.MaxAmount}, {Name: "nodes", Value: 3}, {Name: "nvidia.com/gpu"},
		},
		WrittenLimits: map[corev1.ResourceName]cluster.WrittenQuantity{"cpu": "100", "memory": "1e+30", "nodes": `"3"`, "nvidia.com/gpu": "0"},
		Used:          cluster.Resources{{Name: "cpu", Value: 1500}, {Name: "nodes", Value: 2}},
		Conditions: cluster.Conditions{
			{Type: "Ready", Status: "False"},
			{Type: "NodeClassReady", Status: "False", Reason: "NodeClassNotFound", Message: "gone", Since: at(2)},
		},
	})
}

func TestANodeClaimsRecordShrinksAsItsNodeComes(t *testing.T) {
	const claim = `
metadata: {name: batch-abcde, creationTimestamp: 2026-01-05T10:00:00Z, labels: {karpenter.sh/nodepool: batch}}
spec:
  requirements: [{key: type, operator: In, values: [m6.large, m6.xlarge]}]
  resources: {requests: {cpu: 500m}}
`
	want := &cluster.NodeClaim{
		Name: "batch-abcde", Pool: "batch", Created: at(0),
		NodeTemplate: cluster.NodeTemplate{Labels: map[string]string{cluster.LabelNodePool: "batch"}},
		Conditions:   cluster.Conditions{{Type: "Launched", Status: "Unknown", Reason: "LaunchFailed", Message: "no quota"}},
	}
	expectRecord(t, claim+`status: {conditions: [{type: Launched, status: Unknown, reason: LaunchFailed, message: no quota}]}`, want)

	const launched = claim + `status: {providerID: "aws:///hunter2", capacity: {cpu: 2}, allocatable: {cpu: 1900m}`
	want.Launched, want.Conditions = true, nil
	want.Capacity, want.Allocatable = cluster.Resources{{Name: "cpu", Value: 2000}}, cluster.Resources{{Name: "cpu", Value: 1900}}
	if saved := expectRecord(t, launched+"}", want); strings.Contains(saved, planted) || strings.Contains(saved, "m6") {
		t.Errorf("a snapshot holds %s", saved)
	}

	expectRecord(t, launched+`, nodeName: worker-1, conditions: [{type: Initialized, status: "True"}]}`,
		&cluster.NodeClaim{Name: "batch-abcde", Pool: "batch", Created: at(0), Node: "worker-1", Initialized: true})
}

const yamlStatus = `time: 2026-01-05 10:09:00.558615784 +0000 UTC
autoscalerStatus: Running
clusterWide:
  health:
    status: Healthy
    nodeCounts: {registered: {total: 3, ready: 3, notStarted: 0}, longUnregistered: 0, unregistered: 0}
    lastProbeTime: "2026-01-05T10:09:00.558615784Z"
  scaleUp: {status: InProgress, lastTransitionTime: null}
nodeGroups:
- name: https://compute.example/zones/b/instanceGroups/gke-prod-general-40ce0341-grp
  health:
    status: Healthy
    nodeCounts:
      registered: {total: 3, ready: 2, notStarted: 1, unready: {total: 0, resourceUnready: 0}}
    cloudProviderTarget: 4
    minSize: 1
    maxSize: 9
    lastTransitionTime: "2026-01-05T10:01:00Z"
  scaleUp:
    status: InProgress
    backoffInfo: {}
    lastTransitionTime: "2026-01-05T10:08:00.549253146Z"
  scaleDown: {status: NoCandidates}
- name: batch
  health: {status: Unhealthy, cloudProviderTarget: 0, minSize: 0, maxSize: 5}
  scaleUp:
    status: Backoff
    backoffInfo: {errorCode: QUOTA_EXCEEDED, errorMessage: "Quota 'CPUS' exceeded"}
    lastTransitionTime: 2026-01-05T10:05:00Z
`

const textStatus = `Cluster-autoscaler status at 2026-01-05 11:09:00.797051423 +0100 CET:
Cluster-wide:
  Health:      Unhealthy (ready=1 unready=2 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=3 longUnregistered=0)
               LastProbeTime:      2026-01-05 10:09:00.782449164 +0000 UTC m=+935528.106132475
               LastTransitionTime: 2026-01-05 10:01:00.652598604 +0000 UTC m=+668714.976282015
  ScaleUp:     NoActivity (ready=1 registered=3)

NodeGroups:
  Name:        https://compute.example/zones/b/instanceGroups/general
  Health:      Healthy (ready=2 unready=0 (resourceUnready=0) registered=3 longUnregistered=7 cloudProviderTarget=4 (minSize=1, maxSize=9))
               LastTransitionTime: 2026-01-05 10:01:00 +0000 UTC
  ScaleUp:     InProgress (ready=2 cloudProviderTarget=4)
               LastProbeTime:      2026-01-05 10:09:00.782449164 +0000 UTC m=+935528.106132475
               LastTransitionTime: 2026-01-05 10:08:00.468308057 +0000 UTC m=+674042.791991368
  ScaleDown:   NoCandidates (candidates=0)
               LastTransitionTime: 2026-01-05 10:02:00 +0000 UTC

  Name:        batch
  Health:      Unhealthy (ready=0 registered=0 longUnregistered=0 cloudProviderTarget=0 (minSize=0, maxSize=5))
  ScaleUp:     Backoff (ready=0 cloudProviderTarget=0)
               LastTransitionTime: 0001-01-01 00:00:00 +0000 UTC
`

func TestTheAutoscalersStatus(t *testing.T) {
	const neither = "it is in neither of cluster-autoscaler's formats"
	annotated := at(1)
	for name, test := range map[string]struct {
		text string
		want cluster.AutoscalerStatus
	}{
		"as YAML": {yamlStatus, cluster.AutoscalerStatus{Updated: at(9), Groups: []cluster.NodeGroup{
			{Name: "https://compute.example/zones/b/instanceGroups/gke-prod-general-40ce0341-grp",
				Target: 4, Registered: 3, MaxSize: 9, ScaleUp: cluster.ScaleUpInProgress, Since: at(8)},
			{Name: "batch", MaxSize: 5, Unhealthy: true, ScaleUp: cluster.ScaleUpBackoff, Since: at(5),
				Error: "QUOTA_EXCEEDED: Quota 'CPUS' exceeded"},
		}}},
		"as text": {textStatus, cluster.AutoscalerStatus{Updated: at(9), Halted: true, Groups: []cluster.NodeGroup{
			{Name: "https://compute.example/zones/b/instanceGroups/general",
				Target: 4, Registered: 3, MaxSize: 9, ScaleUp: cluster.ScaleUpInProgress, Since: at(8)},
			{Name: "batch", MaxSize: 5, Unhealthy: true, ScaleUp: cluster.ScaleUpBackoff},
		}}},
		"halted, as YAML":   {"clusterWide: {health: {status: Unhealthy}}", cluster.AutoscalerStatus{Updated: annotated, Halted: true}},
		"starting, as YAML": {"autoscalerStatus: Initializing", cluster.AutoscalerStatus{Updated: annotated}},
		"starting, as text": {"Cluster-autoscaler status at 2026-01-05 10:09:00 +0000 UTC:\nInitializing", cluster.AutoscalerStatus{Updated: at(9)}},
		"empty":             {"", cluster.AutoscalerStatus{Updated: annotated, Unreadable: neither}},
		"of another shape":  {"nodeGroups: 7", cluster.AutoscalerStatus{Updated: annotated, Unreadable: neither}},
		"YAML without sizes": {"nodeGroups: [{name: a}]",
			cluster.AutoscalerStatus{Updated: annotated, Unreadable: `the group "a" has no maxSize`}},
		"text without sizes": {strings.Replace(textStatus, "maxSize=5", "", 1),
			cluster.AutoscalerStatus{Updated: annotated, Unreadable: `the group "batch" has no maxSize`}},
		"too long": {yamlStatus + strings.Repeat("#", cluster.MaxStatusSize),
			cluster.AutoscalerStatus{Updated: annotated, Unreadable: "it is over the limit of 1048576 bytes"}},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := json.Marshal(corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "cluster-autoscaler-status", Annotations: map[string]string{
					"cluster-autoscaler.kubernetes.io/last-updated": "2026-01-05 10:01:00.1 +0000 UTC",
				}},
				Data: map[string]string{"status": test.text},
			})
			if err != nil {
				t.Fatal(err)
			}
			expectRecord(t, string(text), &test.want)
		})
	}
}
