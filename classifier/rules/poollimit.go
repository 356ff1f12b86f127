package rules

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// poolLimitRule is for a pool that would take the pod, and may not grow.
type poolLimitRule struct{}

var _ interface {
	poolRule
	poolFixer
} = poolLimitRule{}

func (poolLimitRule) cause() event.Cause { return event.CausePoolLimit }

func (poolLimitRule) reasons() reasons { return nil }

func (poolLimitRule) describePool(_ *Input, f PoolFailure) Finding {
	pool := f.Pool
	found := Finding{Key: pool.Name, Obstacle: "the limit of " + f.its()}
	title := "Raise the limits of " + f.its()
	used := cluster.Amount{Name: f.Most.Name, Value: pool.Used.Get(f.Most.Name)}
	switch {
	case f.Reason == scaleup.Static:
		found.Detail = fmt.Sprintf("%s is static: it keeps %s, whatever pods wait", f.its(), words.Count(int(*pool.Replicas), "node"))
		title = "Scale " + f.its() + " up"
	case f.Most.Name == "":
		found.Key, found.Obstacle = "", "cluster-autoscaler's limit on the cluster"
		found.Detail = "cluster-autoscaler may not grow the cluster any further" + quoted(f.Quote)
		title = "Raise cluster-autoscaler's limits on the whole cluster"
	case pool.Model != nil:
		found.Detail = fmt.Sprintf("%s may not grow enough: it has %d of at most %s", f.its(), used.Value, words.Count(int(f.Most.Value), "node"))
		if used.Value >= f.Most.Value {
			found.Detail = fmt.Sprintf("%s is at its maximum of %s", f.its(), words.Count(int(f.Most.Value), "node"))
		}
		title = "Raise the maximum size of the node group " + path.Base(pool.Group.Name)
	case used.Value >= f.Most.Value && f.Most.Name == cluster.ResourceNodes:
		found.Detail = fmt.Sprintf("%s has reached its limit of %s, with %s in use", f.its(), words.Count(int(f.Most.Value), "node"), used)
	case used.Value >= f.Most.Value:
		found.Detail = fmt.Sprintf("%s has reached its limit of %s %s, with %s in use", f.its(), f.Most, f.Subject, used)
	default:
		found.Detail = fmt.Sprintf("%s has %s of its limit of %s %s in use, which leaves too little for the machines that the pods need",
			f.its(), used, f.Most, f.Subject)
	}
	if f.Most.Name != "" {
		free := cluster.Amount{Name: f.Most.Name, Value: max(0, f.Most.Value-used.Value)}
		found.Shortage = &event.Shortage{Resource: f.Subject, Requested: f.Request.String(), Free: free.String(), Total: f.Most.String()}
	}
	if pool.Model == nil && f.Reason == scaleup.AtLimit && f.Most.Name != cluster.ResourceNodes {
		found.Notes = []string{"A pool's limit counts the whole capacity of its machines, not what pods request."}
	}
	found.Advice = advice("raise-pool-limit", event.ActionChangePool, event.RoleAdmin, title, "", inspectPool(pool))
	return found
}

// poolChanges lifts the limits. The simulation then shows how far they must go.
func (poolLimitRule) poolChanges(_ *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	f, pool := v.Lead(), v.Pool
	if a.Plan.Has(remedy.RaisePoolLimit) || f.Reason == scaleup.AtLimit && f.Most.Name == "" || pool.Model == nil && !pool.Editable() {
		return nil
	}
	c := remedy.Change{
		Kind: remedy.RaisePoolLimit, Actions: []event.Action{event.ActionChangePool}, Subjects: []string{pool.Name},
		Disruption: remedy.Modest, Pool: scaleup.Edit{Pool: pool, LiftLimits: true},
		Warning: "The limit may be there to cap the bill.",
	}
	sized := c
	c.Resize = func(demand remedy.Demand) remedy.Change {
		if demand.Rivals > 0 {
			sized.Detail = "That allows for " + words.Count(demand.Rivals, "other Pending pod") + " that would use the pool too."
		}
		switch {
		case pool.Model != nil:
			return raiseMaximum(sized, demand)
		case pool.Replicas != nil:
			return scaleStatic(sized, demand)
		default:
			return raiseLimits(sized, demand, f)
		}
	}
	return []remedy.Change{c}
}

func raiseLimits(c remedy.Change, demand remedy.Demand, f *scaleup.Failure) remedy.Change {
	pool := c.Pool.Pool
	before, after := map[corev1.ResourceName]json.RawMessage{}, map[corev1.ResourceName]json.RawMessage{}
	var raises []string
	for _, limit := range pool.Limits {
		more := cluster.Sum(demand.Takes.Get(limit.Name), demand.Headroom.Get(limit.Name))
		raised := cluster.Amount{Name: limit.Name, Value: cluster.Sum(pool.Used.Get(limit.Name), more)}
		if raised.Value <= limit.Value && f.Inferred && limit.Name == f.Most.Name {
			raised.Value = cluster.Sum(limit.Value, max(limit.Value-pool.Used.Get(limit.Name), more))
			c.Doubt = "The API does not show how large the pool's machines are, so this may not be enough."
		}
		if raised.Value <= limit.Value {
			continue
		}
		if unit := map[corev1.ResourceName]int64{corev1.ResourceCPU: 1000, corev1.ResourceMemory: 1 << 30}[limit.Name]; unit > 0 {
			raised.Value = (raised.Value + unit - 1) / unit * unit
		}
		before[limit.Name], after[limit.Name] = pool.WrittenLimit(limit), remedy.Encode(raised.String())
		raises = append(raises, fmt.Sprintf("%s from %s to %s", limit.Name, limit, raised))
	}
	c.Title = "raise the limits of the pool " + pool.Name + ": " + words.And(raises)
	if raises == nil {
		return remedy.Change{Kind: c.Kind, Needless: true}
	}
	c.Steps = remedy.MergePatchSteps(pool.Key(), remedy.Encode(before), remedy.Encode(after), "spec", "limits")
	return c
}

func raiseMaximum(c remedy.Change, demand remedy.Demand) remedy.Change {
	pool := c.Pool.Pool
	most := pool.Group.Target + demand.Machines
	c.Title = fmt.Sprintf("raise the maximum of the pool %s from %d to %s", pool.Name, pool.Group.MaxSize, words.Count(most, "node"))
	c.Actions = append(slices.Clone(c.Actions), event.ActionAddCapacity)
	c.Capacity = &event.Capacity{Nodes: most - pool.Group.MaxSize, Pool: pool.Name, Like: pool.Model.Name}
	c.Detail, c.Manual = words.Sentences("It is set in the cloud, on the node group "+path.Base(pool.Group.Name)+".", c.Detail), true
	c.Needless = most <= pool.Group.MaxSize
	return c
}

func scaleStatic(c remedy.Change, demand remedy.Demand) remedy.Change {
	pool := c.Pool.Pool
	type size struct {
		Replicas int64                                   `json:"replicas"`
		Limits   map[corev1.ResourceName]json.RawMessage `json:"limits,omitempty"`
	}
	before, after := size{Replicas: *pool.Replicas}, size{Replicas: *pool.Replicas + int64(demand.Machines)}
	for _, limit := range pool.Limits {
		if limit.Name == cluster.ResourceNodes && limit.Value < after.Replicas {
			before.Limits = map[corev1.ResourceName]json.RawMessage{limit.Name: pool.WrittenLimit(limit)}
			after.Limits = map[corev1.ResourceName]json.RawMessage{limit.Name: remedy.Encode(strconv.FormatInt(after.Replicas, 10))}
		}
	}
	c.Title = fmt.Sprintf("scale the pool %s from %d to %s", pool.Name, before.Replicas, words.Count(int(after.Replicas), "node"))
	c.Actions, c.Warning = append(slices.Clone(c.Actions), event.ActionAddCapacity), ""
	c.Steps = remedy.MergePatchSteps(pool.Key(), remedy.Encode(before), remedy.Encode(after), "spec")
	return c
}
