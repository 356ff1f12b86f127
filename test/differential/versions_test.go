package differential

// The minor versions of Kubernetes from which a feature is on by default.
const (
	namespaceSelectorSince = 22 // namespaceSelector in pod affinity
	daemonSetSurgeSince    = 22 // maxSurge of a DaemonSet
	storageCapacitySince   = 24 // CSIStorageCapacity in v1
	draSince               = 34 // resource.k8s.io/v1
	nodePoliciesSince      = 26 // nodeAffinityPolicy and nodeTaintsPolicy in topology spread
	minDomainsSince        = 27 // minDomains in topology spread
	spreadLabelKeysSince   = 27 // matchLabelKeys in topology spread
	startOrdinalSince      = 27 // ordinals.start of a StatefulSet
	exclusiveSince         = 27 // ReadWriteOncePod
	sidecarsSince          = 29 // init containers with restartPolicy Always
	affinityLabelKeysSince = 31 // matchLabelKeys and mismatchLabelKeys in pod affinity
	resizeSince            = 33 // resizing a pod in place
	podResourcesSince      = 34 // pod-level requests
)

// The minor versions in which the scheduler's message changed.
const (
	volumePreFilterSince    = 23 // a missing volume fails the whole pod, not each node
	prefilterSince          = 24 // the nodes that a pinned pod does not name are left out
	countsEveryFilterIn     = 25 // a node counts under every filter that it fails, in this version only
	volumeNarrowsNodesSince = 27 // only the node that a bound volume names is evaluated, until countedSince
	countedSince            = 32 // the nodes that a pinned pod does not name are counted again
)

// The minor versions from which a controller writes its status even when it fails to create a pod.
const (
	daemonSetStatusOnErrorSince   = 26
	statefulSetStatusOnErrorSince = 27
)

// The minor versions in which the scheduler's configuration changed.
const (
	configV1beta2Since = 22
	noPlainPortSince   = 23 // it no longer opens a port for plain HTTP
	configV1Since      = 25
)
