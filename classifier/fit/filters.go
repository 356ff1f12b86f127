package fit

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// Filter names one of the scheduler's filters. Ask its methods what it is like: its number means nothing.
type Filter int

// The filters. Each has a row in filterTable.
const (
	// FilterWholePod stands for the PreFilter steps, which reject a pod before any node is evaluated.
	FilterWholePod Filter = iota
	FilterNodeNames
	FilterCordon
	FilterTaints
	FilterSelector
	FilterPorts
	FilterResources
	FilterVolumeUse
	FilterAttachLimit
	FilterVolumeBinding
	FilterVolumeZone
	FilterSpread
	FilterPodAffinity
	FilterDevices
)

// input is what a filter's result depends on, besides the pod.
type input int

const (
	// podAlone needs no node.
	podAlone input = iota
	// nodeLabels is the node's name and labels.
	nodeLabels
	// nodeTaints is the node's taints and its cordon.
	nodeTaints
	// nodeContents is what runs on the node, and what can be attached to it.
	nodeContents
	// domainContents is the pods in the node's topology domain. A failure's Subject is the topology key.
	domainContents
)

// checker is a filter that is prepared for one pod. It pays the Budget for its own work.
type checker interface {
	// skip reports whether the pod gives the filter nothing to check.
	skip() bool
	// check appends the node's failures.
	check(out []*Failure, node *cluster.NodeInfo) []*Failure
}

// reserver is a checker that takes something for a pod once it has a node.
type reserver interface {
	reserve(pod *cluster.Pod, node *cluster.NodeInfo)
}

// staticChecker is a filter that reads only the node itself, and so runs once for each equivalence class.
type staticChecker interface {
	check(out []*Failure, node *cluster.Node) []*Failure
}

type filterRow struct {
	filter Filter
	// name is that of the scheduler's plugin.
	name   string
	reads  input
	causes []event.Cause
	// severalReasons is set if the scheduler reports each reason that the filter finds, and not only the first.
	severalReasons bool
	// staysFailed is set if placing more pods cannot end a failure.
	staysFailed bool

	// A filter that checks nodes has one of these constructors. shared runs once for all replicas of a pod. perPod
	// runs before each pass for a pod with claims, as each replica has its own and an earlier one may have bound them.
	static func(*nodeRules) staticChecker
	shared func(*sharedInput) checker
	perPod func(*podClaims) checker
}

// filterTable has the filters in the order in which the scheduler runs them.
var filterTable = []filterRow{
	{
		filter: FilterWholePod, name: "PreFilter", reads: podAlone,
		causes: []event.Cause{event.CauseSelector, event.CausePVC, event.CauseDevice}, staysFailed: true,
	},
	{
		filter: FilterNodeNames, name: "NodeAffinity (PreFilter)", reads: nodeLabels, static: nodeNamesOf,
		causes: []event.Cause{event.CauseSelector}, staysFailed: true,
	},
	{
		filter: FilterCordon, name: "NodeUnschedulable", reads: nodeTaints, static: newCordon,
		causes: []event.Cause{event.CauseCordon}, staysFailed: true,
	},
	{
		filter: FilterTaints, name: "TaintToleration", reads: nodeTaints, static: taintsOf,
		causes: []event.Cause{event.CauseTaint, event.CauseCordon, event.CauseNodeUnhealthy}, staysFailed: true,
	},
	{
		filter: FilterSelector, name: "NodeAffinity", reads: nodeLabels, static: selectorOf,
		causes: []event.Cause{event.CauseSelector}, staysFailed: true,
	},
	{
		filter: FilterPorts, name: "NodePorts", reads: nodeContents, shared: newPorts,
		causes: []event.Cause{event.CauseHostPort}, staysFailed: true,
	},
	{
		filter: FilterResources, name: "NodeResourcesFit", reads: nodeContents, shared: newResources,
		causes: []event.Cause{event.CauseResource}, staysFailed: true, severalReasons: true,
	},
	{
		filter: FilterVolumeUse, name: "VolumeRestrictions", reads: nodeContents, perPod: newVolumeUse,
		causes: []event.Cause{event.CausePVC},
	},
	{
		filter: FilterAttachLimit, name: "NodeVolumeLimits", reads: nodeContents, perPod: newAttachLimits,
		causes: []event.Cause{event.CausePVC},
	},
	{
		filter: FilterVolumeBinding, name: "VolumeBinding", reads: nodeContents, perPod: newVolumeBinding,
		causes: []event.Cause{event.CausePVC}, severalReasons: true,
	},
	{
		filter: FilterVolumeZone, name: "VolumeZone", reads: nodeContents, perPod: newVolumeZones,
		causes: []event.Cause{event.CausePVC},
	},
	{
		filter: FilterSpread, name: "PodTopologySpread", reads: domainContents, shared: newSpread,
		causes: []event.Cause{event.CauseTopologySpread},
	},
	{
		filter: FilterPodAffinity, name: "InterPodAffinity", reads: domainContents, shared: newPodAffinity,
		causes: []event.Cause{event.CausePodAffinity},
	},
	{
		filter: FilterDevices, name: "DynamicResources", reads: nodeContents, shared: newDevices,
		causes: []event.Cause{event.CauseDevice},
	},
}

// rowOf has each filter's position in filterTable.
var rowOf = func() []int {
	positions := make([]int, len(filterTable))
	for at, row := range filterTable {
		positions[row.filter] = at
	}
	return positions
}()

func (f Filter) row() *filterRow { return &filterTable[rowOf[f]] }

// Filters lists the filters in the order in which the scheduler runs them.
func Filters() []Filter {
	all := make([]Filter, len(filterTable))
	for at := range filterTable {
		all[at] = filterTable[at].filter
	}
	return all
}

// String names the scheduler's plugin.
func (f Filter) String() string { return f.row().name }

// Compare is negative if the scheduler runs f before the other filter, and positive if after.
func (f Filter) Compare(other Filter) int { return cmp.Compare(rowOf[f], rowOf[other]) }

// Causes lists the causes that the filter's failures can have.
func (f Filter) Causes() []event.Cause { return slices.Clone(f.row().causes) }

// Static reports whether the filter reads nothing of a node but its name, labels, taints and cordon, so that the
// node's pods make no difference.
func (f Filter) Static() bool {
	reads := f.row().reads
	return reads == podAlone || reads == nodeLabels || reads == nodeTaints
}

// ReadsTaints reports whether the filter rejects a node for a taint or a cordon.
func (f Filter) ReadsTaints() bool { return f.row().reads == nodeTaints }

// ReadsTopology reports whether the filter rejects a node for the pods in its topology domain.
func (f Filter) ReadsTopology() bool { return f.row().reads == domainContents }

// SeveralReasons reports whether the scheduler's message counts a node once for each reason that the filter finds.
func (f Filter) SeveralReasons() bool { return f.row().severalReasons }
