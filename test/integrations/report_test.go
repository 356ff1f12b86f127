//go:build integrations && unix

package integrations

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/test/objects"
)

// report describes a disagreement, and saves what unpend read in a new folder.
func (t *trial) report(ctx context.Context, parent, name string) string {
	text := describeCase(t.scenario) + t.describeAnswers() + describeCluster(ctx, t.site)
	folder := filepath.Join(parent, name)
	if err := t.save(folder, text); err != nil {
		return text + "Saving the case: " + err.Error()
	}
	return text + "Saved in " + folder
}

func (t *trial) save(folder, report string) error {
	manifest, manifestErr := yaml.Marshal(t.scenario.workload)
	log, logErr := os.ReadFile(t.site.karpenter.Log.Path)
	files := map[string][]byte{"report.txt": []byte(report), "workload.yaml": manifest, "karpenter.log": log}
	if t.checked != nil {
		files["before.json"] = t.checked.snapshot.Bytes()
	}
	if t.explained != nil {
		files["stuck.json"] = t.explained.snapshot.Bytes()
	}
	err := errors.Join(manifestErr, logErr, os.MkdirAll(folder, 0o755))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
	return err
}

func describeCase(c *scenario) string {
	var text strings.Builder
	fmt.Fprintf(&text, "The case, with %d replicas and the mishaps %q:\n", c.replicas, c.mishaps)
	for _, pool := range c.pools {
		fmt.Fprintf(&text, "  NodePool %s\n", oneLine(pool))
	}
	for _, object := range slices.Concat([]objects.Object{c.workload}, c.setting, c.residents) {
		fmt.Fprintf(&text, "  %s %s %s\n", object.GetObjectKind().GroupVersionKind().Kind, object.GetName(), essence(object))
	}
	return text.String()
}

// essence gives the part of an object that bears on scheduling.
func essence(object objects.Object) string {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return oneLine(o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return fmt.Sprintf("%s, %d claim templates", oneLine(o.Spec.Template.Spec), len(o.Spec.VolumeClaimTemplates))
	case *appsv1.DaemonSet:
		return oneLine(o.Spec.Template.Spec)
	case *corev1.Pod:
		return oneLine(o.Spec)
	case *corev1.Node:
		return oneLine(o.Labels) + oneLine(o.Spec) + oneLine(o.Status.Allocatable)
	default:
		return oneLine(o)
	}
}

func oneLine[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return strings.NewReplacer(`"name":"app","image":"example.com/app:1",`, "", `,"restartPolicy":"Always"`, "", `"`, "").Replace(string(text))
}

func (t *trial) describeAnswers() string {
	var text strings.Builder
	if v := t.verdict; t.checked != nil {
		fmt.Fprintf(&text, "check: stuck %t, pools %q, nodes %q, warnings %q\n", v.Stuck, v.Pools, v.Nodes, v.Warnings)
		if v.Stuck {
			fmt.Fprintf(&text, "  %d pods, %s: %s\n", v.Diagnosis.PendingPods, v.Diagnosis.Cause, v.Diagnosis.Summary)
		}
	}
	if d := t.diagnosis; t.explained != nil {
		fmt.Fprintf(&text, "explain: %d pods, %s: %s\n", d.PendingPods, d.Cause, d.Summary)
		for _, fix := range slices.Concat(d.Fixes, d.Workarounds) {
			fmt.Fprintf(&text, "  %s (verified %t, pools %q)\n", fix.Title, fix.Verified, fix.Pools)
			for _, command := range fix.Commands {
				fmt.Fprintf(&text, "    %s\n", command)
			}
		}
	}
	return text.String()
}

// describeCluster gives the placements, and each thing that Karpenter or the scheduler has said about the workload.
func describeCluster(ctx context.Context, s *site) string {
	now, stateErr := s.read(ctx)
	events, err := s.client.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedScheduling"})
	if err := errors.Join(stateErr, err); err != nil {
		return fmt.Sprintf("Reading the cluster: %v\n", err)
	}
	var said []string
	for _, e := range events.Items {
		said = append(said, fmt.Sprintf("  %s: %s\n", e.ReportingController, strings.Split(e.Message, " no new claims")[0]))
	}
	slices.Sort(said)
	return "Now:\n" + now.placements() + "Events:\n" + strings.Join(slices.Compact(said), "")
}
