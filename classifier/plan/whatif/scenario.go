// Package whatif says what would become of a cluster's workloads if something were done to its nodes.
//
// An aftermath is the cluster once the displaced pods have gone, and before any replacement has a node. The package
// contest shows which replacements surely get one. Only for the others is the scheduler played out, to find a state
// in which they are stuck and can be diagnosed.
package whatif

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// Verb is what is done to the nodes.
type Verb string

// The verbs. Lose deletes the nodes, and Drain evicts as kubectl drain --ignore-daemonsets --force does.
const (
	Drain Verb = "drain"
	Lose  Verb = "lose"
	Taint Verb = "taint"
	Label Verb = "label"
)

// Scenario is one thing that is done to some nodes.
type Scenario struct {
	Verb  Verb
	Nodes []*cluster.NodeInfo
	// Edit is for Taint and Label.
	Edit Edit
	// DownZone is for Lose: no pool can start a node there.
	DownZone string
}

// Edit sets or removes a taint or a label.
type Edit struct {
	Key, Value string
	// Effect is a taint's. Without one, Remove takes away every taint with the Key.
	Effect corev1.TaintEffect
	Remove bool
}

// ParseTaint takes KEY[=VALUE]:EFFECT, or KEY[:EFFECT]- to remove one, as kubectl taint does.
func ParseTaint(text string) (Edit, error) {
	body, remove := strings.CutSuffix(text, "-")
	pair, effect, hasEffect := strings.Cut(body, ":")
	edit, err := parsePair(pair, remove)
	edit.Effect = corev1.TaintEffect(effect)
	effects := []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	switch {
	case !hasEffect && !remove:
		err = errors.New("write KEY=VALUE:EFFECT, as in dedicated=batch:NoSchedule, or KEY- to remove one")
	case hasEffect && !slices.Contains(effects, edit.Effect):
		err = errors.New("its effect must be NoSchedule, PreferNoSchedule or NoExecute")
	}
	if err != nil {
		return Edit{}, fmt.Errorf("%q is no taint: %w", text, err)
	}
	return edit, nil
}

// ParseLabel takes KEY=VALUE, or KEY- to remove one, as kubectl label does.
func ParseLabel(text string) (Edit, error) {
	pair, remove := strings.CutSuffix(text, "-")
	edit, err := parsePair(pair, remove)
	if strings.Contains(pair, "=") == remove {
		err = errors.New("write KEY=VALUE, or KEY- to remove one")
	}
	if err != nil {
		return Edit{}, fmt.Errorf("%q is no label: %w", text, err)
	}
	return edit, nil
}

func parsePair(pair string, remove bool) (Edit, error) {
	key, value, _ := strings.Cut(pair, "=")
	if len(validation.IsQualifiedName(key)) > 0 {
		return Edit{}, fmt.Errorf("the key %q must be up to 63 letters, digits, - _ and ., after an optional DOMAIN/", key)
	}
	if len(validation.IsValidLabelValue(value)) > 0 {
		return Edit{}, fmt.Errorf("the value %q must be up to 63 letters, digits, - _ and ., and start and end with a letter or digit", value)
	}
	return Edit{Key: key, Value: value, Remove: remove}, nil
}

// String gives the form that kubectl takes, without the dash of a removal.
func (e Edit) String() string {
	text := e.Key
	if e.Value != "" || e.Effect == "" && !e.Remove {
		text += "=" + e.Value
	}
	if e.Effect != "" {
		text += ":" + string(e.Effect)
	}
	return text
}

func (e Edit) taint() corev1.Taint { return corev1.Taint{Key: e.Key, Value: e.Value, Effect: e.Effect} }

// edited gives a node as the scenario leaves it. It is not for Lose.
func (s Scenario) edited(before *cluster.Node) *cluster.Node {
	node, edit := *before, s.Edit
	switch s.Verb {
	case Taint:
		node.Taints = slices.DeleteFunc(slices.Clone(node.Taints), func(taint corev1.Taint) bool {
			return taint.Key == edit.Key && (edit.Effect == "" || taint.Effect == edit.Effect)
		})
		if !edit.Remove {
			node.Taints = append(node.Taints, edit.taint())
		}
	case Label:
		node.Labels = map[string]string{}
		maps.Copy(node.Labels, before.Labels)
		if node.Labels[edit.Key] = edit.Value; edit.Remove {
			delete(node.Labels, edit.Key)
		}
	default:
		node.Unschedulable = true
	}
	return &node
}

// ChangesNothing reports whether every node is already as a Taint or a Label would leave it, as after a slip in the key.
func (s Scenario) ChangesNothing() bool {
	return (s.Verb == Taint || s.Verb == Label) && !slices.ContainsFunc(s.Nodes, func(node *cluster.NodeInfo) bool {
		after := s.edited(node.Node)
		return !maps.Equal(after.Labels, node.Labels) || len(after.Taints) != len(node.Taints) ||
			slices.ContainsFunc(after.Taints, func(taint corev1.Taint) bool { return !node.HasTaint(&taint) })
	})
}

// evicts reports whether the scenario takes a pod off one of its nodes. DaemonSets' pods are left to their controller.
func (s Scenario) evicts(pod *cluster.Pod) bool {
	switch {
	case pod.OnEveryNode():
		return false
	case s.Verb == Taint && s.Edit.Effect == corev1.TaintEffectNoExecute && !s.Edit.Remove:
		return !staysDespite(pod.Spec.Template().Spec.Tolerations, s.Edit.taint())
	default:
		return s.Verb == Drain || s.Verb == Lose
	}
}

// staysDespite goes by the first toleration that matches, as the taint manager does. One with seconds only puts the eviction off.
func staysDespite(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	at := slices.IndexFunc(tolerations, func(one corev1.Toleration) bool { return fit.Tolerates([]corev1.Toleration{one}, &taint) })
	return at >= 0 && tolerations[at].TolerationSeconds == nil
}
