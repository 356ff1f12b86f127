// Package classifier works out why a workload is stuck and what frees it. It is a pure function of the view:
// it does no I/O and reads no clock.
package classifier

import (
	"time"

	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/config"
)

// Options is what a diagnosis depends on besides the cluster.
type Options struct {
	Now time.Time
	// Cluster is the name that Advice matches against.
	Cluster string
	Taints  config.Taints
	Advice  config.Advice
	// Noise says how long a new node may take.
	Noise config.Noise
	// SkipGracePeriod counts a pod that names another scheduler than the default as stuck at once, for someone who asks.
	SkipGracePeriod bool
	// ShowOtherNamespaces allows the names of other namespaces' pods, for a reader who may see them anyway.
	ShowOtherNamespaces bool
	// Budget is what each diagnosis starts with. The zero value allows fit.MaxSteps.
	Budget fit.Budget
}

// NewOptions takes from the settings what bears on a diagnosis.
func NewOptions(settings *config.Config, now time.Time) Options {
	return Options{Now: now, Cluster: settings.Cluster, Taints: settings.Taints, Advice: settings.Advice, Noise: settings.Noise}
}
