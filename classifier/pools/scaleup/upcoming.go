package scaleup

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// upcoming is a node as it will be once it has started.
type upcoming struct {
	node *cluster.Node
	// registered means that the view has the node already.
	registered       bool
	pool, autoscaler string
	due              time.Time
	// fault is set for a node that is not going to take pods.
	fault *Failure
}

// arrivals finds the nodes that are on their way, as one stuck pod needs them.
type arrivals struct {
	scaler *Scaler
	*Input
	stuck *fit.Evaluator
	since time.Time
}

func (r *arrivals) nodes() []upcoming {
	var all []upcoming
	claimed := map[string]bool{}
	for _, claim := range r.scaler.karpenter.starting {
		claimed[claim.Node] = true
		if u, coming := r.ofClaim(claim); coming && r.Budget.Spend(stepsPerNode) {
			all = append(all, u)
		}
	}
	for _, node := range r.youngNodes() {
		if u, starting := r.ofYoungNode(node); starting && !claimed[node.Name] {
			all = append(all, u)
		}
	}
	for _, p := range r.scaler.Pools {
		all = append(all, r.ofGroup(p)...)
	}
	for i := range all {
		if u := all[i]; !u.registered {
			u.node.Name = fmt.Sprintf("%s%06d", simulatedPrefix, i)
			u.node.Labels[corev1.LabelHostname] = u.node.Name
		}
	}
	return all[:min(len(all), maxSimulatedNodes)]
}

func (r *arrivals) ofClaim(claim *cluster.NodeClaim) (upcoming, bool) {
	u := upcoming{pool: claim.Pool, autoscaler: Karpenter, due: claim.Created.Time().Add(r.Patience)}
	if claim.Deleting || !claim.Launched {
		return u, false
	}
	if node := r.View.Node(claim.Node); node != nil {
		r.start(&u, node, claim.Allocatable)
		if u.fault == nil && !r.Now.Before(u.due) {
			u.fault = notJoining(claim, cluster.ConditionInitialized)
		}
		return u, true
	}
	u.node = &cluster.Node{Labels: map[string]string{}, Taints: claim.Taints, Allocatable: claim.Allocatable}
	maps.Copy(u.node.Labels, claim.Labels)
	if p := r.scaler.Pool(claim.Pool); p != nil {
		u.node.Allocatable, u.fault = slices.Clone(claim.Allocatable).Add(r.scaler.overheadOf(p).least, -1), r.scaler.karpenter.registrationFault(p)
		r.addLateLabels(p, u.node.Labels)
	}
	if u.fault == nil && !r.Now.Before(u.due) {
		u.fault = notJoining(claim, cluster.ConditionRegistered)
	}
	return u, !r.scaler.karpenter.word.refusedSince(claim.Created)
}

// addLateLabels gives a claim's labels those that its node will get from Karpenter, the kubelet and a disk driver.
func (r *arrivals) addLateLabels(p *Pool, labels map[string]string) {
	labels["karpenter.sh/registered"], labels["karpenter.sh/initialized"] = "true", "true"
	for _, key := range slices.Concat(r.View.NodeLabelKeys(), lateLabels) {
		if value, has := labels[p.canonical(key)]; has {
			labels[key] = value
		}
	}
}

var lateLabels = []string{
	"topology.ebs.csi.aws.com/zone", "topology.disk.csi.azure.com/zone", "beta.kubernetes.io/os", "beta.kubernetes.io/arch",
	corev1.LabelInstanceType, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

func notJoining(claim *cluster.NodeClaim, condition string) *Failure {
	fault := unhealthy(NotJoining, "registration")
	fault.Claim, fault.Since, fault.Quote = claim, claim.Created, claim.Conditions.Get(condition).Message
	return fault
}

// start gives a registered node without its start-up taints, and with the requested devices that it is to have.
func (r *arrivals) start(u *upcoming, node *cluster.NodeInfo, promised cluster.Resources) (differs bool) {
	started := *node.Node
	started.Taints, u.node, u.registered = nil, &started, true
	check := func(a *Agent) {
		if a.Taint != nil && a.Daemon == nil && r.scaler.DaemonSets.nothingRunsOn(node, a.Taint) {
			u.due = slices.MinFunc([]time.Time{u.due, node.Created.Time().Add(time.Minute)}, time.Time.Compare)
		}
		overdue := !r.Now.Before(u.due)
		if u.fault == nil && (a.Barred() || a.Failing() || overdue) {
			u.fault = a.failure()
		}
	}
	for i := range node.Taints {
		switch taint, known := &node.Taints[i], r.Taints.Lookup(&node.Taints[i]); {
		case known.NeedsAgent():
			differs = true
			check(r.scaler.DaemonSets.TaintAgent(node, taint))
		case known.StartsUp():
			differs = true
		default:
			started.Taints = append(started.Taints, *taint)
		}
	}
	for _, request := range r.stuck.Pod.Requests {
		if amount := promised.Get(request.Name); isDevice(request.Name) && amount > 0 && node.Allocatable.Get(request.Name) == 0 {
			differs = true
			started.Allocatable = slices.Clone(started.Allocatable).Add(cluster.Resources{{Name: request.Name, Value: amount}}, 1)
			check(r.scaler.DaemonSets.DeviceAgent(node, request.Name))
		}
	}
	return differs
}

// joinTime is how long a node that has registered may take to start, as a share of the Patience for all of its way.
func (r *arrivals) joinTime() time.Duration { return r.Patience / 2 }

// youngNodes also gives those that never got their devices. It goes through all nodes only if one may be starting.
func (r *arrivals) youngNodes() []*cluster.NodeInfo {
	startsUp := func(node *cluster.NodeInfo) bool {
		return slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool { return r.Taints.Lookup(&taint).StartsUp() })
	}
	if !slices.ContainsFunc(r.stuck.Pod.Requests, func(a cluster.Amount) bool { return isDevice(a.Name) }) &&
		!slices.ContainsFunc(r.View.EquivalenceClasses().Samples, startsUp) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.View.Nodes()), func(node *cluster.NodeInfo) bool {
		return (node.Created == 0 || r.Now.Sub(node.Created.Time()) >= r.joinTime()) && !r.lacksGroupsDevice(node)
	})
}

// lacksGroupsDevice reports whether other nodes of its group have, or had, a requested device that this one does not offer.
func (r *arrivals) lacksGroupsDevice(node *cluster.NodeInfo) bool {
	return slices.ContainsFunc(r.stuck.Pod.Requests, func(request cluster.Amount) bool {
		name, _ := r.PoolLabel.Of(node)
		if !isDevice(request.Name) || name == "" || node.Allocatable.Get(request.Name) > 0 {
			return false
		}
		p := r.scaler.Pool(name)
		return p != nil && p.Model != nil && p.Model.Allocatable.Get(request.Name) > 0
	})
}

// ofYoungNode is for a node without a claim. One that keeps a start-up taint is left to the rules about nodes.
func (r *arrivals) ofYoungNode(node *cluster.NodeInfo) (upcoming, bool) {
	u := upcoming{due: node.Created.Time().Add(r.joinTime()), autoscaler: r.scaler.Word().Autoscaler}
	u.pool, _ = r.PoolLabel.Of(node)
	var promised cluster.Resources
	if p := r.scaler.Pool(u.pool); p != nil {
		if u.autoscaler = p.Autoscaler(); p.Model != nil {
			promised = p.Model.Allocatable
		}
	}
	for _, request := range r.stuck.Pod.Requests {
		keptFor := func(t corev1.Taint) bool { return t.Key == string(request.Name) }
		if promised.Get(request.Name) == 0 && slices.ContainsFunc(node.Taints, keptFor) && r.scaler.DaemonSets.likeliest(string(request.Name), true) != nil {
			promised = slices.Clone(promised).Add(cluster.Resources{request}, 1)
		}
	}
	// A node that has been Ready, or has run a workload, is not starting: it has failed.
	const registering = 30
	failed := slices.ContainsFunc(node.Problems, func(p cluster.NodeProblem) bool {
		return p.Type == corev1.NodeReady && (p.Since > node.Created+registering || p.Since == 0 && u.pool == "" && u.autoscaler == "")
	}) || len(node.Problems) > 0 && slices.ContainsFunc(node.Pods, func(pod *cluster.Pod) bool { return !pod.OnEveryNode() })
	return u, !failed && r.Budget.Spend(stepsPerNode) && r.start(&u, node, promised) &&
		(u.fault == nil || u.fault.Taint == nil && u.pool != "")
}

// ofGroup gives the machines that cluster-autoscaler has asked the cloud for. It does not say in which zones, so
// they are taken to be where the pod can go.
func (r *arrivals) ofGroup(p *Pool) []upcoming {
	if !r.scaler.groups.scalingUp(p.Group) {
		return nil
	}
	var all []upcoming
	zones := p.Values(corev1.LabelTopologyZone)
	if j := r.scaler.newJudge(r.stuck, nil); j != nil {
		if usable, narrowed := j.pool(p, byLabels).sets.get(corev1.LabelTopologyZone); narrowed && zones != nil && !usable.empty() {
			zones = usable.values
		}
	}
	for i := range min(p.Group.Target-p.Group.Registered, maxSimulatedNodes) {
		node := &cluster.Node{Labels: maps.Clone(p.Labels), Taints: p.Taints, Allocatable: slices.Clone(p.Model.Allocatable).Add(r.scaler.overheadOf(p).most, -1)}
		for key := range node.Labels {
			if zones != nil && p.canonical(key) == corev1.LabelTopologyZone {
				node.Labels[key] = zones[i%len(zones)]
			}
		}
		u := upcoming{node: node, pool: p.Name, autoscaler: ClusterAutoscaler, due: r.scaler.groups.groupDue(p.Group, r.since)}
		if !r.Now.Before(u.due) {
			u.fault = unhealthy(NotJoining, "registration")
			u.fault.Since = p.Group.Since
		}
		all = append(all, u)
	}
	return all
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
