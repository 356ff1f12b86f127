package remedy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// Steps is a change as commands for people and as requests for programs.
type Steps struct {
	Commands []string
	Undo     []string
	Patches  []event.Patch
}

// Operation is one entry of a JSON patch.
type Operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Then gives these steps followed by others, which are undone first.
func (s Steps) Then(next Steps) Steps {
	return Steps{
		Commands: slices.Concat(s.Commands, next.Commands),
		Undo:     slices.Concat(next.Undo, s.Undo),
		Patches:  slices.Concat(s.Patches, next.Patches),
	}
}

// Kubectl gives a command line that a shell takes as it stands. An empty namespace is left out.
func Kubectl(namespace string, arguments ...string) string {
	line := []string{"kubectl"}
	if namespace != "" {
		line = append(line, "-n", namespace)
	}
	return shellescape.QuoteCommand(append(line, arguments...))
}

// Target names an object as the API does.
func Target(key cluster.Key) event.Target {
	version := "v1"
	switch key.Kind {
	case cluster.KindDeployment, cluster.KindReplicaSet, cluster.KindStatefulSet, cluster.KindDaemonSet:
		version = "apps/v1"
	case cluster.KindJob, cluster.KindCronJob:
		version = "batch/v1"
	case cluster.KindRuntimeClass:
		version = "node.k8s.io/v1"
	case cluster.KindStorageClass:
		version = "storage.k8s.io/v1"
	case cluster.KindPriorityClass:
		version = "scheduling.k8s.io/v1"
	case cluster.KindResourceClaimTemplate:
		version = "resource.k8s.io/v1"
	case cluster.KindNodePool:
		version = "karpenter.sh/v1"
	}
	return event.Target{APIVersion: version, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}
}

// patchSteps patches one object. A nil undo means that there is none.
func patchSteps(key cluster.Key, patchType event.PatchType, body, undo json.RawMessage) Steps {
	command := func(body json.RawMessage) []string {
		arguments := []string{"patch", resourceOf(key.Kind), key.Name}
		if patchType != event.PatchStrategic {
			arguments = append(arguments, "--type="+string(patchType))
		}
		return []string{Kubectl(key.Namespace, append(arguments, "-p", string(body))...)}
	}
	s := Steps{Commands: command(body), Patches: []event.Patch{{Target: Target(key), Type: patchType, Body: body}}}
	if undo != nil {
		s.Undo = command(undo)
	}
	return s
}

// MergePatchSteps changes the JSON object at a path of an API object from before to after.
func MergePatchSteps(key cluster.Key, before, after json.RawMessage, path ...string) Steps {
	p := mergePatch(before, after, path...)
	return patchSteps(key, event.PatchMerge, p.body, p.undo)
}

func deleteSteps(namespace, kind string, names []string) Steps {
	if len(names) == 0 {
		return Steps{}
	}
	// The controller may have replaced some by the time the command runs.
	flags := []string{"--ignore-not-found"}
	if kind == cluster.KindPod {
		// A pod without a node goes at once. kubectl would at times wait for good on a StatefulSet's next pod of that name.
		flags = append(flags, "--wait=false")
	}
	s := Steps{Commands: []string{Kubectl(namespace, slices.Concat([]string{"delete", strings.ToLower(kind)}, names, flags)...)}}
	for _, name := range names {
		s.Patches = append(s.Patches,
			event.Patch{Target: Target(cluster.Key{Namespace: namespace, Kind: kind, Name: name}), Type: event.PatchDelete})
	}
	return s
}

// retrySteps makes controllers try again now. After failed creates they back off for up to 17 minutes, but any
// change to their object ends the wait.
func retrySteps(owners []*cluster.Owner) (s Steps) {
	for _, owner := range owners {
		s = s.Then(TouchSteps(owner.Key()))
	}
	return s
}

// TouchSteps wakes whoever watches an object, and leaves it as it was.
func TouchSteps(object cluster.Key) Steps {
	const key = "unpend.dev/retry"
	s := Steps{Commands: []string{
		Kubectl(object.Namespace, "annotate", resourceOf(object.Kind), object.Name, key+"=now", "--overwrite"),
		Kubectl(object.Namespace, "annotate", resourceOf(object.Kind), object.Name, key+"-"),
	}}
	for _, value := range []string{`"now"`, "null"} {
		s.Patches = append(s.Patches,
			event.Patch{Target: Target(object), Type: event.PatchMerge, Body: Nest(json.RawMessage(value), "metadata", "annotations", key)})
	}
	return s
}

// resourceOf gives a kind as people type it.
func resourceOf(kind string) string {
	switch kind {
	case cluster.KindClaim:
		return "pvc"
	case cluster.KindVolume:
		return "pv"
	default:
		return strings.ToLower(kind)
	}
}

// RetryNow gives the fix for controllers that are only waiting out their back-off.
func RetryNow(owners []*cluster.Owner) event.Fix {
	s := retrySteps(owners)
	fix := Advice("retry-create", event.ActionRestart, event.RoleTeam, "Make the controller try again now",
		"After failed creates it waits up to 17 minutes between tries. The commands leave nothing behind.", s.Commands...)
	fix.Patches = s.Patches
	return fix
}

// Nest wraps a JSON value in objects, the outermost key first.
func Nest(value json.RawMessage, keys ...string) json.RawMessage {
	for _, key := range slices.Backward(keys) {
		value = slices.Concat([]byte("{"), Encode(key), []byte(":"), value, []byte("}"))
	}
	return value
}

// Encode is for plain data, whose encoding cannot fail.
func Encode[T any](value T) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding a %T, which has no field that can fail: %v", value, err))
	}
	return encoded
}
