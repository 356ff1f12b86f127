package remedy

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// changedCopy prints a patched copy of an object. unpend cannot write the copy itself, as it keeps only part of each.
func changedCopy(key cluster.Key, body []Operation) string {
	return Kubectl(key.Namespace, "get", resourceOf(key.Kind), key.Name, "-o", "json") + " | " +
		Kubectl("", "patch", "--local", "-f", "-", "--type=json", "-p", string(Encode(body)), "-o", "json")
}

// ReplaceSteps deletes an object whose field cannot be changed, and creates a changed copy. Its pods keep running.
// If the patch fails, as by a test in it, nothing is deleted.
func ReplaceSteps(key cluster.Key, body ...Operation) Steps {
	replace := []string{"replace", "--force", "-f", "-"}
	var commands []string
	if key.Kind == cluster.KindStatefulSet {
		// If admission refuses the copy, the file is all that is left.
		commands = []string{Kubectl(key.Namespace, "get", resourceOf(key.Kind), key.Name, "-o", "yaml") + " > " + shellescape.Quote(BackupOf(key))}
		replace = slices.Insert(replace, 2, "--cascade=orphan")
	}
	return Steps{
		Commands: append(commands, changedCopy(key, body)+" | "+Kubectl("", replace...)),
		Patches:  []event.Patch{{Target: Target(key), Type: event.PatchReplace, Body: Encode(body)}},
	}
}

// BackupOf names the file in which ReplaceSteps saves a StatefulSet.
func BackupOf(key cluster.Key) string { return url.PathEscape(key.Name) + ".before.yaml" }

// GuardedPatchSteps is a JSON patch that has no undo, and begins with tests.
func GuardedPatchSteps(key cluster.Key, body ...Operation) Steps {
	return patchSteps(key, event.PatchJSON, Encode(body), nil)
}

// CopySteps creates a changed copy of an object under another name, without the labels and owners of the first.
func CopySteps(key cluster.Key, name string, body ...Operation) Steps {
	metadata := Encode(map[string]string{"namespace": key.Namespace, "name": name})
	body = slices.Concat([]Operation{{Op: "replace", Path: "/metadata", Value: metadata}}, body)
	return Steps{
		Commands: []string{changedCopy(key, body) + " | " + Kubectl("", "create", "-f", "-")},
		Undo:     []string{Kubectl(key.Namespace, "delete", resourceOf(key.Kind), name)},
		Patches:  []event.Patch{{Target: Target(key), Type: event.PatchCopy, Body: Encode(body)}},
	}
}

// CreatePriorityClassSteps creates a class that preempts.
func CreatePriorityClassSteps(class *cluster.PriorityClass) Steps {
	target := Target(class.Key())
	object := schedulingv1.PriorityClass{Value: class.Value}
	object.APIVersion, object.Kind, object.Name = target.APIVersion, target.Kind, class.Name
	return Steps{
		Commands: []string{Kubectl("", "create", "priorityclass", class.Name, "--value="+strconv.Itoa(int(class.Value)))},
		Undo:     []string{Kubectl("", "delete", "priorityclass", class.Name)},
		Patches:  []event.Patch{{Target: target, Type: event.PatchCreate, Body: Encode(object)}},
	}
}

// OneWayPatchSteps is a merge patch that has no undo.
func OneWayPatchSteps(key cluster.Key, body json.RawMessage) Steps {
	return patchSteps(key, event.PatchMerge, body, nil)
}

// DeletePodsSteps gives false for more pods than one command should name.
func DeletePodsSteps(namespace string, pods []*cluster.Pod) (Steps, bool) {
	return deleteSteps(namespace, cluster.KindPod, cluster.PodNames(pods)), len(pods) <= maxDeleted
}
