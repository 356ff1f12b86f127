package rules

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// poolRule is for a cause that keeps a pool from starting a node.
type poolRule interface {
	describePool(in *Input, f PoolFailure) Finding
}

// poolFixer proposes changes that open a pool whose leading failure has its cause.
type poolFixer interface {
	poolChanges(in *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change
}

// PoolFailure is one failure of one pool.
type PoolFailure struct {
	*scaleup.Failure
	Pool *scaleup.Pool
	Home home.Home
	// Alone means that the pool has no failure of another cause.
	Alone bool
	// IsCause marks the closest pool's leading failure. Only its finding needs a summary, notes and advice.
	IsCause bool
}

// NewPoolFailure takes one of a verdict's failures.
func NewPoolFailure(h home.Home, v *scaleup.Verdict, f *scaleup.Failure) PoolFailure {
	alone := !slices.ContainsFunc(v.Failures, func(other *scaleup.Failure) bool { return other.Cause != f.Cause })
	return PoolFailure{Failure: f, Pool: v.Pool, Home: h, Alone: alone}
}

// its gives "the pool batch".
func (f PoolFailure) its() string { return "the pool " + f.Pool.Name }

// DescribePool words a pool's failure.
func DescribePool(in *Input, f PoolFailure) Finding {
	var found Finding
	if f.Agent != nil {
		found = describeAgent(in, f.Agent, f.Pool.Name)
	} else {
		found = ruleFor(f.Cause).(poolRule).describePool(in, f)
	}
	found.Cause = f.Cause
	if silent := in.Scaler.SilentSince(); silent != 0 && f.Pool.Group != nil && f.Reason != scaleup.Idle {
		found.Asides = append(found.Asides, "but cluster-autoscaler has written no status"+since(silent))
		found.Advice, found.KeepAdvice = slices.Concat(checkAutoscaler(f.Pool), found.Advice), true
	}
	if memory := remedy.FromMemory(f.Pool); memory != "" {
		const caveat = " (from memory of its last node)"
		found.Summary, found.Notes = found.MainClause()+caveat, append(found.Notes, memory)
		if found.Brief.Headline != "" {
			found.Brief.Rest, found.Brief.RestIsFix = found.Brief.Rest+caveat, false
		}
	}
	return found
}

// PoolSubject gives a failure's subject as it may be shown.
func (in *Input) PoolSubject(f *scaleup.Failure) string {
	switch {
	case f.Taint != nil:
		return in.Taints.Show(f.Taint).String()
	case f.Reason == scaleup.TooFewValues:
		return "minValues of " + f.Subject
	default:
		return f.Subject
	}
}

func (c changes) PoolChanges(a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	if fixer, ok := ruleFor(v.Lead().Cause).(poolFixer); ok && v.Lead().Agent == nil {
		return fixer.poolChanges(c.in, a, v)
	}
	return nil
}

func (c changes) Doubt(g scaleup.Growth) string { return Doubt(c.in, g) }

// Doubt says what the API cannot show of the nodes that would be started. It is empty if there is nothing.
func Doubt(in *Input, g scaleup.Growth) string {
	f := g.Doubt
	if f == nil {
		return ""
	}
	pool := "the pool " + g.DoubtPool.Name
	const catalogue = ", and the API does not show the cloud's catalogue."
	switch {
	case f.Reason == scaleup.TooLarge, f.Reason == scaleup.NoDevice:
		return "No machine that holds " + f.Request.String() + " " + f.Subject + " has been seen in " + pool + catalogue
	case f.Reason == scaleup.Torn:
		return "Karpenter takes the pod's rules on " + f.Requirement.Key + " to allow a node without that label, so whether the pod gets a node is down to chance."
	case f.Requirement != nil:
		return "No machine with " + f.Requirement.String() + " has been seen in " + pool + catalogue
	case f.Reason == scaleup.NotOffered && f.Quote == "":
		return "The pod could use only reserved capacity in " + pool + ", and the API does not show whether any is left."
	case f.Reason == scaleup.AtLimit:
		return "What is left of the " + f.Subject + " limit of " + pool + " may be too little for the machines that it has."
	case f.Reason == scaleup.TooFewValues:
		return words.Capitalize(pool) + " has minValues on " + f.Subject + ", and the API does not show how many would be left for this pod."
	case f.Reason == scaleup.NoDomain:
		return "Whether " + pool + " can meet the pod's rule on " + f.Subject + " depends on what the cloud offers, which the API does not show."
	case f.Reason == scaleup.Static:
		return words.Capitalize(pool) + " is static, so Karpenter chooses its machines with no regard for the pod."
	case f.Reason == scaleup.Idle && f.Since == 0:
		return "Without cluster-autoscaler's status, it is not known whether " + pool + " still exists and may grow."
	default:
		return words.Capitalize(DescribePool(in, PoolFailure{Failure: f, Pool: g.DoubtPool}).Detail) + "."
	}
}

// editPool gives a change to a NodePool, without its steps. edit is applied to a shallow copy.
func editPool(pool *scaleup.Pool, title string, edit func(*cluster.NodePool), subjects ...string) remedy.Change {
	record := *pool.NodePool
	edit(&record)
	return remedy.Change{
		Kind: remedy.ChangePool, Actions: []event.Action{event.ActionChangePool}, Disruption: remedy.Notable,
		Subjects: append(subjects, pool.Name), Title: title, Pool: scaleup.Edit{Pool: pool, Record: &record},
	}
}

// drifts marks a change to a pool's template, after which Karpenter replaces the nodes that it has.
func drifts(c remedy.Change) remedy.Change {
	if nodes := c.Pool.Pool.Nodes(); nodes > 0 {
		c.Evicts, c.Disruption = true, remedy.Heavy
		c.Warning = words.Sentences("Karpenter then replaces the pool's "+words.Count(nodes, "node")+", and evicts the pods on "+
			words.Pick(nodes, "it", "them")+". So does the undo.", c.Warning)
	}
	return c
}

// inspectPool gives the command that shows a pool's definition.
func inspectPool(pool *scaleup.Pool) string {
	if pool.Model != nil {
		status := cluster.AutoscalerStatusKey()
		return remedy.Kubectl(status.Namespace, "get", "configmap", status.Name, "-o", "yaml")
	}
	return remedy.Kubectl("", "describe", "nodepool", pool.Name)
}

// catalogueNote is for a failure that rests on the autoscaler's word.
func catalogueNote(f PoolFailure) []string {
	if !f.Inferred {
		return nil
	}
	return []string{"The API does not show which machines the cloud offers. This rests on " + f.Pool.Autoscaler() +
		" starting none in " + f.its() + ", whose rules allow the pod."}
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return ": " + text
}
