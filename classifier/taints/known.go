package taints

import (
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// Policy says whether a fix may tolerate a taint.
type Policy int

// The policies, from the most lenient to the strictest.
const (
	// Freely is for a taint that a cluster's admins defined. Only such a taint may also be removed.
	Freely Policy = iota
	// WithWarning is for a pool that takes any pod, but has a drawback, as spot nodes do.
	WithWarning
	// IfAsked is for nodes with a special job, and a pod that asks for just those nodes.
	IfAsked
	// Never is for a node's condition or life cycle, for Fargate, and for a taint that the config forbids.
	Never
)

// Known is what there is to say of a taint.
type Known struct {
	// Key is a taint's key, or a prefix followed by *.
	Key string
	// ByValue means that this holds for one value of the key only.
	ByValue bool
	Policy  Policy
	// Meaning completes "The taint means that".
	Meaning string
	// Instead is what to do rather than tolerate the taint.
	Instead Advice
	// Warning goes with its toleration.
	Warning string

	listed, transient, virtual, accelerator, startsUp, needsAgent bool
}

// Lasting reports whether the taint reserves a node for good, as opposed to reporting a condition or a life cycle.
func (k Known) Lasting() bool { return !k.transient }

// StartsUp reports whether a healthy new node can have the taint for a while.
func (k Known) StartsUp() bool { return k.startsUp }

// NeedsAgent reports whether it is a start-up taint that stays until some DaemonSet's pod has run on the node.
func (k Known) NeedsAgent() bool { return k.needsAgent }

// Unknown reports whether neither the built-in table nor the config has the taint.
func (k Known) Unknown() bool { return !k.listed }

// Virtual reports whether the taint marks a node that is no machine, so that nobody can add more like it.
func (k Known) Virtual() bool { return k.virtual }

// Advice is a next step.
type Advice struct {
	// Step is an instruction with no full stop, which can serve as a title. More is whole sentences, or empty.
	Step, More string
	// Action is the kind of step.
	Action event.Action
}

// String gives the advice as sentences.
func (a Advice) String() string {
	if a.Step == "" {
		return ""
	}
	return words.Sentences(a.Step+".", a.More)
}
