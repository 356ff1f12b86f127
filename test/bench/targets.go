package main

import "time"

// The targets are amounts of memory, or ratios to a baseline from the same run. A time would measure the machine.
const (
	// Peak memory in MiB.
	maxPeakOn1000Nodes = 128.0
	maxPeakAtLimit     = 256.0
	// CPU as a multiple of decoding alone. The churn's holds at kubeletHeartbeat.
	maxSyncRatio  = 1.3
	maxChurnRatio = 2.2
	// The CPU of one diagnosis in bare passes, and of one with pod affinity or topology spread.
	maxPasses         = 12.0
	maxTopologyPasses = 50.0
	// The CPU of one diagnosis with 100 pools, as a multiple of that with none.
	maxPoolsRatio = 2.0
	// whatif's CPU as a multiple of reading the cluster, and its peak memory in MiB.
	maxLoseZoneRatio = 2.0
	maxEachNodeRatio = 5.0
	maxWhatifPeak    = 256.0
)

// kubeletHeartbeat is how often a kubelet with nothing new to report writes its node's status.
const kubeletHeartbeat = 5 * time.Minute
