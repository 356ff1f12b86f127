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

func (s *Scaler) upcomingNodes(stuck *fit.Evaluator, stuckSince time.Time) []upcoming {
	var all []upcoming
	requests := stuck.Pod.Requests
	claimed := map[string]bool{}
	for _, claim := range s.starting {
		claimed[claim.Node] = true
		if u, coming := s.ofClaim(claim, requests); coming && s.Budget.Spend(stepsPerNode) {
			all = append(all, u)
		}
	}
	for _, node := range s.youngNodes(requests) {
		if u, starting := s.ofYoungNode(node, requests); starting && !claimed[node.Name] {
			all = append(all, u)
		}
	}
	for _, p := range s.Pools {
		all = append(all, s.ofGroup(p, stuck, stuckSince)...)
	}
	for i := range all {
		if u := all[i]; !u.registered {
			u.node.Name = fmt.Sprintf("%s%06d", simulatedPrefix, i)
			u.node.Labels[corev1.LabelHostname] = u.node.Name
		}
	}
	return all[:min(len(all), maxSimulatedNodes)]
}

func (s *Scaler) ofClaim(claim *cluster.NodeClaim, requests cluster.Resources) (upcoming, bool) {
	u := upcoming{pool: claim.Pool, autoscaler: Karpenter, due: claim.Created.Time().Add(s.Patience)}
	if claim.Deleting || !claim.Launched {
		return u, false
	}
	if node := s.View.Node(claim.Node); node != nil {
		s.start(&u, node, claim.Allocatable, requests)
		if u.fault == nil && !s.Now.Before(u.due) {
			u.fault = notJoining(claim, cluster.ConditionInitialized)
		}
		return u, true
	}
	u.node = &cluster.Node{Labels: map[string]string{}, Taints: claim.Taints, Allocatable: claim.Allocatable}
	maps.Copy(u.node.Labels, claim.Labels)
	if p := s.Pool(claim.Pool); p != nil {
		u.node.Allocatable, u.fault = slices.Clone(claim.Allocatable).Add(s.overheadOf(p).least, -1), s.registrationFault(p)
		s.addLateLabels(p, u.node.Labels)
	}
	if u.fault == nil && !s.Now.Before(u.due) {
		u.fault = notJoining(claim, cluster.ConditionRegistered)
	}
	return u, !s.karpenter.refusedSince(claim.Created)
}

// addLateLabels gives a claim's labels those that its node will get from Karpenter, the kubelet and a disk driver.
func (s *Scaler) addLateLabels(p *Pool, labels map[string]string) {
	labels["karpenter.sh/registered"], labels["karpenter.sh/initialized"] = "true", "true"
	for _, key := range slices.Concat(s.View.NodeLabelKeys(), lateLabels) {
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
func (s *Scaler) start(u *upcoming, node *cluster.NodeInfo, promised, requests cluster.Resources) (differs bool) {
	started := *node.Node
	started.Taints, u.node, u.registered = nil, &started, true
	check := func(a *Agent) {
		if a.Taint != nil && a.Daemon == nil && s.nothingRunsOn(node, a.Taint) {
			u.due = slices.MinFunc([]time.Time{u.due, node.Created.Time().Add(time.Minute)}, time.Time.Compare)
		}
		overdue := !s.Now.Before(u.due)
		if u.fault == nil && (a.Barred() || a.Failing() || overdue) {
			u.fault = a.failure()
		}
	}
	for i := range node.Taints {
		switch taint, known := &node.Taints[i], s.Taints.Lookup(&node.Taints[i]); {
		case known.NeedsAgent():
			differs = true
			check(s.TaintAgent(node, taint))
		case known.StartsUp():
			differs = true
		default:
			started.Taints = append(started.Taints, *taint)
		}
	}
	for _, request := range requests {
		if amount := promised.Get(request.Name); isDevice(request.Name) && amount > 0 && node.Allocatable.Get(request.Name) == 0 {
			differs = true
			started.Allocatable = slices.Clone(started.Allocatable).Add(cluster.Resources{{Name: request.Name, Value: amount}}, 1)
			check(s.DeviceAgent(node, request.Name))
		}
	}
	return differs
}

// joinTime is how long a node that has registered may take to start, as a share of the Patience for all of its way.
func (s *Scaler) joinTime() time.Duration { return s.Patience / 2 }

// youngNodes also gives those that never got their devices. It goes through all nodes only if one may be starting.
func (s *Scaler) youngNodes(requests cluster.Resources) []*cluster.NodeInfo {
	startsUp := func(node *cluster.NodeInfo) bool {
		return slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool { return s.Taints.Lookup(&taint).StartsUp() })
	}
	if !slices.ContainsFunc(requests, func(a cluster.Amount) bool { return isDevice(a.Name) }) &&
		!slices.ContainsFunc(s.View.EquivalenceClasses().Samples, startsUp) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.View.Nodes()), func(node *cluster.NodeInfo) bool {
		return (node.Created == 0 || s.Now.Sub(node.Created.Time()) >= s.joinTime()) && !s.lacksGroupsDevice(node, requests)
	})
}

// lacksGroupsDevice reports whether other nodes of its group have, or had, a requested device that this one does not offer.
func (s *Scaler) lacksGroupsDevice(node *cluster.NodeInfo, requests cluster.Resources) bool {
	return slices.ContainsFunc(requests, func(request cluster.Amount) bool {
		name, _ := s.PoolLabel.Of(node)
		if !isDevice(request.Name) || name == "" || node.Allocatable.Get(request.Name) > 0 {
			return false
		}
		p := s.Pool(name)
		return p != nil && p.Model != nil && p.Model.Allocatable.Get(request.Name) > 0
	})
}

// ofYoungNode is for a node without a claim. One that keeps a start-up taint is left to the rules about nodes.
func (s *Scaler) ofYoungNode(node *cluster.NodeInfo, requests cluster.Resources) (upcoming, bool) {
	u := upcoming{due: node.Created.Time().Add(s.joinTime()), autoscaler: s.Word().Autoscaler}
	u.pool, _ = s.PoolLabel.Of(node)
	var promised cluster.Resources
	if p := s.Pool(u.pool); p != nil {
		if u.autoscaler = p.Autoscaler(); p.Model != nil {
			promised = p.Model.Allocatable
		}
	}
	for _, request := range requests {
		keptFor := func(t corev1.Taint) bool { return t.Key == string(request.Name) }
		if promised.Get(request.Name) == 0 && slices.ContainsFunc(node.Taints, keptFor) && s.likeliest(string(request.Name), true) != nil {
			promised = slices.Clone(promised).Add(cluster.Resources{request}, 1)
		}
	}
	// A node that has been Ready, or has run a workload, is not starting: it has failed.
	const registering = 30
	failed := slices.ContainsFunc(node.Problems, func(p cluster.NodeProblem) bool {
		return p.Type == corev1.NodeReady && (p.Since > node.Created+registering || p.Since == 0 && u.pool == "" && u.autoscaler == "")
	}) || len(node.Problems) > 0 && slices.ContainsFunc(node.Pods, func(pod *cluster.Pod) bool { return !pod.OnEveryNode() })
	return u, !failed && s.Budget.Spend(stepsPerNode) && s.start(&u, node, promised, requests) &&
		(u.fault == nil || u.fault.Taint == nil && u.pool != "")
}

// ofGroup gives the machines that cluster-autoscaler has asked the cloud for. It does not say in which zones, so
// they are taken to be where the pod can go.
func (s *Scaler) ofGroup(p *Pool, stuck *fit.Evaluator, stuckSince time.Time) []upcoming {
	if !s.scalingUp(p.Group) {
		return nil
	}
	var all []upcoming
	zones := p.Values(corev1.LabelTopologyZone)
	if j := s.newJudge(stuck, nil); j != nil {
		if usable, narrowed := j.pool(p, byLabels).sets.get(corev1.LabelTopologyZone); narrowed && zones != nil && !usable.empty() {
			zones = usable.values
		}
	}
	for i := range min(p.Group.Target-p.Group.Registered, maxSimulatedNodes) {
		node := &cluster.Node{Labels: maps.Clone(p.Labels), Taints: p.Taints, Allocatable: slices.Clone(p.Model.Allocatable).Add(s.overheadOf(p).most, -1)}
		for key := range node.Labels {
			if zones != nil && p.canonical(key) == corev1.LabelTopologyZone {
				node.Labels[key] = zones[i%len(zones)]
			}
		}
		u := upcoming{node: node, pool: p.Name, autoscaler: ClusterAutoscaler, due: s.groupDue(p.Group, stuckSince)}
		if !s.Now.Before(u.due) {
			u.fault = unhealthy(NotJoining, "registration")
			u.fault.Since = p.Group.Since
		}
		all = append(all, u)
	}
	return all
}

// scalingUp is false for a scale-up that the autoscaler had already counted on when it refused a pod.
func (s *Scaler) scalingUp(group *cluster.NodeGroup) bool {
	return group != nil && group.ScaleUp == cluster.ScaleUpInProgress && s.SilentSince() == 0 && !s.groups.refusedSince(group.Since)
}

// groupDue allows for a busy group, which is scaling up for longer than any one of its nodes takes.
func (s *Scaler) groupDue(group *cluster.NodeGroup, stuckSince time.Time) time.Time {
	return later(group.Since.Time(), stuckSince).Add(s.Patience)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
