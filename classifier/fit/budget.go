package fit

import "k8s.io/apimachinery/pkg/util/sets"

// MaxSteps is the most work that one diagnosis may do. A step is about one rule checked against one node or pod.
const MaxSteps = 100_000_000

// What other work costs, in steps. Whatever stays in memory costs more than its time, so that steps bound memory too.
const (
	// StepsPerSpecByte is for copying a spec and parsing its selectors.
	StepsPerSpecByte = 4
	// stepsPerMatch is for one of the library's matchers.
	stepsPerMatch = 4
	// stepsPerLookup is for finding a claim with its class and volume.
	stepsPerLookup   = 10
	stepsPerPod      = 100
	stepsPerHostPort = 100
	stepsPerNewClaim = 800
	// stepsPerFailure is for an entry in a list of failures that is kept.
	stepsPerFailure = 16
	// scannedPerStep is how many entries of a list are compared or copied in one step.
	scannedPerStep = 8
	// cachedLabelKeys is how many node labels a pod can depend on before the view has to index them anew for each pod.
	cachedLabelKeys = 16
	stepsPerIndexed = 16
)

// Budget counts a diagnosis' work, so that no workload can make it take long. It reads no clock, and so the same
// cluster always gives the same result. The zero Budget has MaxSteps.
//
// Once it is exhausted, evaluators return at once, and their results mean nothing.
type Budget struct {
	spent int
	// allocations has the allocator's answers, so that the simulations of one diagnosis pay for each once.
	allocations map[allocationKey]allocation
	compiled    sets.Set[string]
}

// Spend counts work that is about to be done, and reports whether it may be.
func (b *Budget) Spend(steps int) bool {
	b.spent += steps
	return !b.Exhausted()
}

// Spent gives the steps so far.
func (b *Budget) Spent() int { return b.spent }

// Exhausted reports whether some work was refused.
func (b *Budget) Exhausted() bool { return b.spent > MaxSteps }
