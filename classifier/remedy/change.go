package remedy

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
)

// Kind is a kind of change. The values go into fingerprints, so they must not change.
type Kind string

// The kinds.
const (
	Revert              Kind = "revert"
	ChangeAdmission     Kind = "change-admission"
	CorrectUnit         Kind = "correct-unit"
	Uncordon            Kind = "uncordon"
	Untaint             Kind = "untaint"
	LabelNodes          Kind = "label-nodes"
	ChangePool          Kind = "change-pool"
	RaisePoolLimit      Kind = "raise-pool-limit"
	RaiseQuota          Kind = "raise-quota"
	UseDefaultScheduler Kind = "use-default-scheduler"
	ChangeSelector      Kind = "change-selector"
	Tolerate            Kind = "tolerate"
	MeetLimitRange      Kind = "meet-limit-range"
	LowerRequests       Kind = "lower-requests"
	RelaxAffinity       Kind = "relax-affinity"
	RelaxSpread         Kind = "relax-spread"
	ChangeStorage       Kind = "change-storage"
	SetDefaultClass     Kind = "set-default-class"
	CorrectDevices      Kind = "correct-devices"
	CorrectResource     Kind = "correct-resource"
	RaisePriority       Kind = "raise-priority"
	ReplacePods         Kind = "replace-pods"
	ChangeRollout       Kind = "change-rollout"
)

// kindOrder is the order in which a plan applies and lists its changes.
var kindOrder = []Kind{
	Revert, Uncordon, Untaint, LabelNodes, ChangePool, RaisePoolLimit, RaiseQuota, ChangeAdmission, SetDefaultClass, ChangeStorage,
	UseDefaultScheduler, ChangeSelector, CorrectDevices, CorrectResource, Tolerate, CorrectUnit, MeetLimitRange, LowerRequests,
	RelaxAffinity, RelaxSpread, RaisePriority, ReplacePods, ChangeRollout,
}

// Disruption ranks changes by how much they alter, for the workload and for its neighbours.
type Disruption int

// The degrees of disruption.
const (
	// Slight corrects an evident mistake.
	Slight Disruption = iota + 1
	// Modest changes a setting that was probably left at its default.
	Modest
	// Notable changes something that was chosen on purpose.
	Notable
	// Heavy gives up a guarantee.
	Heavy
	// Sweeping affects every workload, or what the pod is for.
	Sweeping
)

// Change is one thing that a person does. Kind, Subjects, Nodes and Amounts identify it; its text never does.
type Change struct {
	Kind Kind
	// Subjects are what it changes, as Kubernetes names them: taints, labels, topology keys, fields.
	Subjects []string
	Nodes    []string
	// Amounts are the requests or limits that it sets.
	Amounts cluster.Resources

	Actions []event.Action
	// Workaround means that it gives up something that somebody asked for. Its Warning says what.
	Workaround bool
	// Needed means that no fix can do without it, so that it is worth showing even if it is not enough.
	Needed     bool
	Disruption Disruption
	// Title starts in lower case.
	Title, Detail, Warning string

	// EditSpec may change only the fields in podFields, as the patch leaves out any other.
	EditSpec func(*corev1.PodSpec)
	// EditNode is applied to a shallow copy of each of Nodes.
	EditNode func(*cluster.Node)
	Rollout  *cluster.Rollout
	// Simulate adds to the simulation what the fields above cannot express.
	Simulate func(*simulate.Change)
	// Steps is for a change other than to the pods' spec. Those for the spec are worked out from EditSpec.
	Steps Steps
	// OwnObject means that Steps change the workload or its claims, and so need no admin. Manual means that they are not all it takes.
	OwnObject, Manual bool
	// Prerequisite means that Steps make an object that the changed pods name, and so come before them.
	Prerequisite bool
	// PerNodeVolumes means that it makes the scheduler retry only a pod that some node rejected for its volumes first.
	PerNodeVolumes bool
	// Rivals counts other workloads' pods that could take what it frees, where that is not room on a node.
	Rivals int
	// Complete is set where only the simulation shows how far the change must go. It gives the change to write out.
	Complete func(simulate.Outcome) Change

	// Allows is set where only the simulation shows whether the change may be offered.
	Allows func(simulate.Outcome) bool
	// Pool is what it does to one. Evicts means that the pool then replaces its nodes.
	Pool   scaleup.Edit
	Evicts bool
	// Resize is Complete for a pool's limit. The change that it gives is Needless if the limit can stay, and may have Capacity.
	Resize   func(Demand) Change
	Needless bool
	Capacity *event.Capacity
	// Doubt is a sentence on what no simulation can show, so that the fix is not verified.
	Doubt string

	// Taints are those that it tolerates.
	Taints []*corev1.Taint

	// inManifest is what Steps do to the pods' spec.
	inManifest patch
	// inObject is the YAML of what they do to the rest of the workload.
	inObject string
}

func (c Change) equal(other Change) bool {
	return c.Kind == other.Kind && slices.Equal(c.Subjects, other.Subjects) &&
		slices.Equal(c.Nodes, other.Nodes) && slices.Equal(c.Amounts, other.Amounts)
}

// Plan is a set of changes, at most one of each kind, in kindOrder.
type Plan []Change

// Get gives the plan's change of a kind, or the zero Change.
func (p Plan) Get(kind Kind) Change {
	for _, c := range p {
		if c.Kind == kind {
			return c
		}
	}
	return Change{}
}

// Has reports whether the plan has a change of the kind.
func (p Plan) Has(kind Kind) bool { return p.Get(kind).Kind == kind }

// with adds a change, in place of any of its kind.
func (p Plan) with(c Change) Plan {
	next := append(slices.DeleteFunc(slices.Clone(p), func(old Change) bool { return old.Kind == c.Kind }), c)
	slices.SortFunc(next, func(a, b Change) int {
		return cmp.Compare(slices.Index(kindOrder, a.Kind), slices.Index(kindOrder, b.Kind))
	})
	return next
}

func (p Plan) equal(other Plan) bool { return slices.EqualFunc(p, other, Change.equal) }

// size does not count the changes that only help another one take effect.
func (p Plan) size() int {
	size := 0
	for _, c := range p {
		if c.Kind != ChangeRollout && c.Kind != ReplacePods {
			size++
		}
	}
	return size
}

// covers reports whether the plan has every kind of change that the other has. Tolerations for two pools are two kinds.
func (p Plan) covers(other Plan) bool {
	return !slices.ContainsFunc(other, func(c Change) bool {
		return !p.Has(c.Kind) || c.Kind == Tolerate && !slices.Equal(p.Get(Tolerate).Subjects, c.Subjects)
	})
}

func (p Plan) isWorkaround() bool {
	return slices.ContainsFunc(p, func(c Change) bool { return c.Workaround })
}

// updatesPods reports whether the workload's pods must be replaced, by steps that are worked out from the plan.
func (p Plan) updatesPods() bool { return p.editsSpec() || p.Has(ChangeRollout) || p.Has(ReplacePods) }

func (p Plan) editsSpec() bool {
	return slices.ContainsFunc(p, func(c Change) bool { return c.EditSpec != nil })
}

func (p Plan) editSpec(spec *corev1.PodSpec) {
	for _, c := range p {
		if c.EditSpec != nil {
			c.EditSpec(spec)
		}
	}
}

// editedNodes gives the changed copies of the nodes that the plan edits.
func (p Plan) editedNodes(view *cluster.View) []*cluster.Node {
	var nodes []*cluster.Node
	for _, c := range p {
		for _, name := range c.Nodes {
			at := slices.IndexFunc(nodes, func(n *cluster.Node) bool { return n.Name == name })
			if at < 0 {
				at, nodes = len(nodes), append(nodes, new(*view.Node(name).Node))
			}
			c.EditNode(nodes[at])
		}
	}
	return nodes
}
