package scaleup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// Reason is why a pool starts no node for a pod.
type Reason int

// The reasons. Each names the fields of a Failure that it sets.
const (
	// Untolerated has Taint.
	Untolerated Reason = iota + 1
	// Unmet has Requirement, which the pool's labels and requirements rule out.
	Unmet
	// Ignored has Requirement, which makes Karpenter pass the pod over, and Preferred.
	Ignored
	// Torn has Requirement, and Contradicted. Karpenter merges it with others into one that does not need the label,
	// finds or starts a node without it, and waits for the pod to go there.
	Torn
	// TooFewValues has Subject, the key whose minValues the pod leaves unmet, and MinValues.
	TooFewValues
	// NotOffered means that the catalogue has no machine with the labels. It may have Requirement, and Quote.
	NotOffered
	// OutOfReach has Of, about a claim, and Requirement, which is the volume's.
	OutOfReach
	// NoDevice has Request.
	NoDevice
	// TooLarge has Request, Overhead and, where it is known, Most.
	TooLarge
	// PortTaken has Daemon.
	PortTaken
	// NoDomain has Of, about a spread or an affinity, and may have Domain and DomainOf.
	NoDomain
	// AtLimit has Request, which is what a new machine would take of the limit in Most.
	AtLimit
	// Static means that the pool has a fixed size.
	Static
	// NotReady has Condition.
	NotReady
	// NotLaunching may have Claim and Quote. With a Claim, it holds up every pool.
	NotLaunching
	// NotJoining may have Claim, Since and Quote.
	NotJoining
	// NoAgent has Agent, for a start-up taint that stays or a device that does not appear.
	NoAgent
	// Idle means that the autoscaler should have acted by now. It may have Since, its last sign of life.
	Idle
)

// Failure is one reason of one pool.
type Failure struct {
	Reason Reason
	Cause  event.Cause
	// Subject is short, as that of a fit.Failure is. It can end up in a group key.
	Subject string
	// Ineligible means that the pod was never meant for the pool.
	Ineligible bool
	// Inferred means that the API does not prove it: it is concluded from the autoscaler's refusal, or its silence.
	Inferred bool
	// Blind is for a doubt about something of which the cluster shows no sign at all.
	Blind bool
	// Preferred means that the Requirement is only a preference, and Contradicted that another one leaves it no value.
	Preferred, Contradicted bool

	Taint                   *corev1.Taint
	Requirement             *fit.Requirement
	Of                      *fit.Failure
	Request, Overhead, Most cluster.Amount
	MinValues               int
	Daemon                  *Daemon
	// Domain is where a spread wants the pod, and DomainOf is a pool that has it.
	Domain    string
	DomainOf  *Pool
	Condition cluster.Condition
	Claim     *cluster.NodeClaim
	Agent     *Agent
	Since     cluster.Timestamp
	// Quote is the autoscaler's or the cloud's own words.
	Quote string
}

// Verdict is one pool's answer to a pod.
type Verdict struct {
	Pool     *Pool
	Failures []*Failure
	// Doubt is set when the pool's rules accept the pod, but the API cannot show that it has a machine for it.
	// It is the failure that the pool would have if it has none.
	Doubt *Failure

	// attempt counts what Karpenter must relax before the pool fits. A pool that needs less goes first.
	attempt int
	// sets and choice are for the node that it would start.
	sets   labelSets
	choice *machineChoice
	// torn is set if the pool is one that Karpenter chooses by mistake.
	torn *misreading
	// judge is nil once the verdict is complete. Until then it may lack failures, even all of them.
	judge *judge
}

// Complete judges what was left out as too costly to judge for every pool.
func (v *Verdict) Complete() {
	if v.judge != nil {
		*v = v.judge.pool(v.Pool, inFull)
	}
}

// Lead gives the first failure that makes the pool ineligible, or else simply the first. It is nil if there is none.
func (v *Verdict) Lead() *Failure {
	if len(v.Failures) == 0 {
		return nil
	}
	return v.Failures[max(0, slices.IndexFunc(v.Failures, func(f *Failure) bool { return f.Ineligible }))]
}

// Eligible reports whether the pod is meant for the pool, as far as its selector, volumes and devices go.
func (v *Verdict) Eligible() bool { return len(v.Failures) == 0 || !v.Lead().Ineligible }

// Has reports whether the pool fails for a reason.
func (v *Verdict) Has(reason Reason) bool {
	return slices.ContainsFunc(v.Failures, func(f *Failure) bool { return f.Reason == reason })
}

// Captures reports whether Karpenter chooses the pool although it delivers nothing, so that no later pool gets a turn.
func (v *Verdict) Captures() bool {
	return v.Pool.Model == nil && len(v.Failures) == 1 && (v.Has(NotJoining) || v.Has(Torn) || v.Lead().Claim != nil)
}
