//go:build integrations && unix

package integrations

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/test/lab/karpenter"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

// mishap spoils the match of a workload and its pool. Another pool may still take the pods.
type mishap struct {
	name  string
	apply func(*draft)
}

// mishaps has the common ones more than once.
var mishaps = []mishap{
	{"no toleration", forgetToleration}, {"no toleration", forgetToleration}, {"no toleration", forgetToleration},
	{"a toleration that nearly matches", missToleration}, {"a toleration that nearly matches", missToleration},
	{"a typo in the selector", misspellSelector}, {"a typo in the selector", misspellSelector},
	{"a label that no pool has", selectUnknownLabel},
	{"a zone that the pool lacks", leaveZone},
	{"a full pool", fillPool}, {"a full pool", fillPool},
	{"a low limit", lowerLimit}, {"a low limit", lowerLimit},
	{"a large request", requestTooMuch},
	{"a broken class", breakClass},
	{"a static pool", freezePool},
	{"a start-up taint that stays", strandAgent},
}

// reserve taints the pool, and gives that taint.
func reserve(d *draft) corev1.Taint {
	d.selectPool()
	taint := corev1.Taint{Key: "workload", Value: d.pool.Name, Effect: seeded.Pick(d, corev1.TaintEffectNoSchedule, randomEffect(d.Rand))}
	d.pool.Taints = append(slices.DeleteFunc(d.pool.Taints, func(t corev1.Taint) bool { return t.Key == taint.Key }), taint)
	return taint
}

func forgetToleration(d *draft) {
	reserve(d)
	if d.Chance(25) {
		d.tolerations = nil
	}
}

func missToleration(d *draft) {
	taint := reserve(d)
	d.tolerate(seeded.Pick(d,
		corev1.Taint{Key: typo(d.Rand, taint.Key), Value: taint.Value, Effect: taint.Effect},
		corev1.Taint{Key: taint.Key, Value: typo(d.Rand, taint.Value), Effect: taint.Effect},
		corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffectNoExecute}))
}

func misspellSelector(d *draft) {
	team := seeded.Pick(d, teams...)
	d.pool.Labels[labelTeam] = team
	delete(d.selector, labelTeam)
	switch d.IntN(5) {
	case 0:
		d.selector["Team"] = team
	case 1:
		d.selector[karpenter.LabelPool] = typo(d.Rand, d.pool.Name)
	case 2:
		d.selector[karpenter.LabelCapacityType] = strings.ToUpper(strings.ReplaceAll(d.machine[karpenter.LabelCapacityType], "-", "_"))
	default:
		d.selector[labelTeam] = typo(d.Rand, team)
	}
}

func typo(r seeded.Rand, word string) string {
	at := r.Between(1, len(word)-1)
	return seeded.Pick(r, word[:at]+word[at+1:], word[:at]+word[at-1:], strings.ToUpper(word[:1])+word[1:])
}

func selectUnknownLabel(d *draft) { d.selector[seeded.Pick(d, "role", labelTier)] = "frontend" }

func leaveZone(d *draft) {
	d.selectPool()
	zone := d.machine[corev1.LabelTopologyZone]
	d.pool.Requirements = append(
		slices.DeleteFunc(d.pool.Requirements, func(r karpenter.Requirement) bool { return r.Key == corev1.LabelTopologyZone }),
		karpenter.Require(corev1.LabelTopologyZone, in, d.otherZone(zone)))
	if d.Chance(50) {
		d.selector[corev1.LabelTopologyZone] = zone
	} else {
		d.addVolume(zone)
	}
}

// fillPool gives the pool one node with little room left, and a limit at or just above that.
func fillPool(d *draft) {
	d.selectPool()
	if d.pool.Replicas != nil {
		return
	}
	smallest := int64(0)
	for _, labels := range offerings(*d.pool) {
		if machine, _ := karpenter.TypeOf(labels); smallest == 0 || machine.CPU < smallest {
			smallest = machine.CPU
		}
	}
	d.pool.Limits = seeded.Pick(d, limitOf(karpenter.ResourceNodes, "1"), limitOf("cpu", fmt.Sprint(smallest)),
		limitOf("cpu", fmt.Sprint(smallest+int64(d.Between(0, 2)))))
	d.addResident(d.Rand, *d.pool, fmt.Sprint(smallest*1000-int64(seeded.Pick(d, 200, 400, 800)), "m"))
}

func lowerLimit(d *draft) {
	d.selectPool()
	d.pool.Limits = limitOf(karpenter.ResourceNodes, seeded.Pick(d, "0", "1"))
	if d.pool.Replicas != nil {
		d.pool.Limits = limitOf(karpenter.ResourceNodes, "1")
	} else if d.Chance(70) {
		d.pool.Limits = seeded.Pick(d, limitOf("cpu", "0"), limitOf("cpu", "2"), limitOf("cpu", "4"), limitOf("memory", "0"))
	}
}

// requestTooMuch asks for about as much as a machine has, where DaemonSets decide, or for more than any has.
func requestTooMuch(d *draft) {
	d.add(seeded.Pick(d, objects.Request("cpu", seeded.Pick(d, "1850m", "3800m", "4", "7500m", "15800m")),
		objects.Request("cpu", seeded.Pick(d, "5", "10", "40")), objects.Request("memory", seeded.Pick(d, "30Gi", "500Gi"))))
}

func breakClass(d *draft) {
	d.selectPool()
	d.pool.Class = seeded.Pick(d, karpenter.ClassMissing, karpenter.ClassNotReady)
}

func freezePool(d *draft) {
	d.selectPool()
	makeStatic(d.Rand, d.pool)
}

// strandAgent keeps the agent that removes the start-up taint off the pool's nodes.
func strandAgent(d *draft) {
	d.tolerate(reserve(d))
	for i := range d.pools {
		d.pools[i].StartupTaints = nil
	}
	d.pool.StartupTaints, d.keepEmpty = []corev1.Taint{startupTaint}, true
	d.agent = seeded.Pick(d, []objects.Option{objects.Toleration(startupTaint.ToString())},
		[]objects.Option{tolerateAll, objects.NodeSelector("network", "managed")})
}
