package diagnosistest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	. "github.com/unpend/unpend/test/objects" //nolint:revive,staticcheck // The builders are the vocabulary of every case.
)

// Labels of Karpenter's provider for AWS.
const (
	InstanceCPU    = "karpenter.k8s.aws/instance-cpu"
	InstanceFamily = "karpenter.k8s.aws/instance-family"
)

// PoolOption changes a NodePool as it is built.
type PoolOption func(*cluster.NodePool)

// NodePool adds a pool that is Ready, and has no requirements.
func (s *Scenario) NodePool(name string, options ...PoolOption) *cluster.NodePool {
	pool := &cluster.NodePool{Name: name, Created: Stamp(-time.Hour), Conditions: cluster.Conditions{{Type: cluster.ConditionReady, Status: corev1.ConditionTrue}}}
	pool.Class, pool.Labels = cluster.NodeClassRef{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass", Name: "default"}, map[string]string{}
	for _, option := range options {
		option(pool)
	}
	s.View.Put(pool)
	s.View.Coverage[cluster.KindNodePool], s.View.Coverage[cluster.KindNodeClaim] = cluster.Complete, cluster.Complete
	return pool
}

// Stamp gives a time as a record has it.
func Stamp(sinceCreated time.Duration) cluster.Timestamp {
	return cluster.Timestamp(Created.Add(sinceCreated).Unix())
}

// PoolLabel sets a label of the pool's nodes.
func PoolLabel(key, value string) PoolOption {
	return func(p *cluster.NodePool) { p.Labels[key] = value }
}

func taintOf(text string) corev1.Taint { return Node("", Taint(text)).Spec.Taints[0] }

// PoolTaint adds a taint, written as for kubectl.
func PoolTaint(text string) PoolOption {
	return func(p *cluster.NodePool) { p.Taints = append(p.Taints, taintOf(text)) }
}

// StartupTaint adds one that an agent is to remove.
func StartupTaint(text string) PoolOption {
	return func(p *cluster.NodePool) { p.StartupTaints = append(p.StartupTaints, taintOf(text)) }
}

// Requires adds a requirement.
func Requires(key string, operator corev1.NodeSelectorOperator, values ...string) PoolOption {
	return func(p *cluster.NodePool) {
		p.Requirements = append(p.Requirements, cluster.PoolRequirement{
			NodeSelectorRequirement: corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values},
		})
	}
}

// Zones limits the pool to some.
func Zones(zones ...string) PoolOption { return Requires(corev1.LabelTopologyZone, "In", zones...) }

// PoolLimit sets a limit. Give several in the order of their names.
func PoolLimit(name, quantity string) PoolOption {
	return func(p *cluster.NodePool) {
		p.Limits = append(p.Limits, cluster.NewAmount(corev1.ResourceName(name), resource.MustParse(quantity)))
	}
}

// Weight sets the pool's.
func Weight(weight int32) PoolOption { return func(p *cluster.NodePool) { p.Weight = weight } }

// Failing sets a condition to False.
func Failing(condition, reason, message string) PoolOption {
	return func(p *cluster.NodePool) {
		p.Conditions = append(p.Conditions, cluster.Condition{Type: condition, Status: corev1.ConditionFalse, Reason: reason, Message: message})
		if condition != cluster.ConditionRegistrationHealthy {
			p.Conditions[0].Status = corev1.ConditionFalse
		}
	}
}

// machine gives the node of 4 CPUs that a pool would start, an hour ago.
func machine(pool *cluster.NodePool, name string, options ...Option) *corev1.Node {
	node := Node(name, Label(cluster.LabelNodePool, pool.Name), Label(corev1.LabelInstanceTypeStable, "m6i.xlarge"),
		Label(InstanceCPU, "4"), Label(InstanceFamily, "m6i"), Label(cluster.LabelCapacityType, "spot"), Zone("zone-a"))
	for key, value := range pool.Labels {
		node.Labels[key] = value
	}
	node.Spec.Taints, node.CreationTimestamp = slices.Clone(pool.Taints), metav1.NewTime(Created.Add(-time.Hour))
	for _, option := range options {
		option(node)
	}
	return node
}

// PoolNode gives a pool a node of 4 CPUs, of which other pods request some.
func (s *Scenario) PoolNode(pool *cluster.NodePool, requested string, options ...Option) *corev1.Node {
	node := machine(pool, fmt.Sprintf("ip-10-0-0-%d", len(s.View.Nodes())+1), options...)
	s.Put(node)
	pool.Used = pool.Used.Add(cluster.NewResources(node.Status.Capacity), 1).Add(cluster.Resources{{Name: cluster.ResourceNodes, Value: 1}}, 1)
	if requested != "" {
		s.Occupy(node.Name, "cpu", requested)
	}
	return node
}

// Launch adds a claim whose machine is booting.
func (s *Scenario) Launch(pool *cluster.NodePool, sinceCreated time.Duration, options ...Option) *cluster.NodeClaim {
	node := machine(pool, "", options...)
	size := cluster.NewResources(node.Status.Capacity)
	claim := &cluster.NodeClaim{
		Name: fmt.Sprintf("%s-%05d", pool.Name, len(s.View.StartingClaims())), Pool: pool.Name, Created: Stamp(sinceCreated),
		Capacity: size, Allocatable: size, Launched: true, NodeTemplate: pool.NodeTemplate,
		Conditions: cluster.Conditions{{Type: cluster.ConditionRegistered, Status: corev1.ConditionUnknown, Message: "Node not registered with cluster"}},
	}
	claim.Labels = node.Labels
	s.View.Put(claim)
	return claim
}

// Register adds the node of a claim, with the pool's start-up taints and no devices.
func (s *Scenario) Register(pool *cluster.NodePool, claim *cluster.NodeClaim) *corev1.Node {
	node := machine(pool, "ip-10-0-1-1")
	node.Spec.Taints, node.CreationTimestamp = slices.Concat(pool.Taints, pool.StartupTaints), metav1.NewTime(claim.Created.Time())
	s.Put(node)
	claim.Node = node.Name
	return node
}

// Says adds an autoscaler's event about the last stuck pod of shop, or else of any namespace.
func (s *Scenario) Says(reporter, reason, text string, sinceCreated time.Duration) {
	pod := s.Pods[len(s.Pods)-1]
	for _, each := range s.Pods {
		if each.Namespace == "shop" && each.Spec.NodeName == "" {
			pod = each
		}
	}
	s.View.Put(&cluster.Event{
		Namespace: pod.Namespace, Name: fmt.Sprint(pod.Name, reason, sinceCreated), Target: cluster.Key{Namespace: pod.Namespace, Kind: cluster.KindPod, Name: pod.Name},
		Reason: reason, Reporter: reporter, Message: text, Last: Stamp(sinceCreated),
	})
}

// KarpenterRefuses adds its event, five seconds after the pod got stuck.
func (s *Scenario) KarpenterRefuses(clauses ...string) {
	s.Says("karpenter", cluster.ReasonFailedScheduling, "Failed to schedule pod, "+strings.Join(clauses, "; "), 5*time.Second)
}

// NodeGroups adds cluster-autoscaler's status, as of now.
func (s *Scenario) NodeGroups(groups ...cluster.NodeGroup) *cluster.AutoscalerStatus {
	status := &cluster.AutoscalerStatus{Updated: cluster.Timestamp(s.Options.Now.Unix()), Groups: groups}
	s.View.Put(status)
	return status
}

// Remember adds the last node of an EKS node group, which left some time before the scenario began.
func (s *Scenario) Remember(pool string, ago time.Duration, options ...Option) {
	record, _ := new(cluster.Trimmer).Trim(Node(pool+"-last", append(options, InPool(pool))...))
	node := record.(*cluster.Node)
	s.View.Put(&cluster.LastNode{Pool: pool, Zone: node.Labels[corev1.LabelTopologyZone], Node: node, Seen: Stamp(-ago)})
}
