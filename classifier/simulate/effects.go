package simulate

import "github.com/unpend/unpend/classifier/cluster"

// Effects is what a simulation did to the cluster.
type Effects struct {
	Gone []cluster.Key
	Put  []cluster.Object
}

// Effects gives the workload's pods that came and went, with what they did to claims, volumes, devices, quotas and victims.
// It leaves out the Change itself.
func (o Outcome) Effects() Effects {
	snapshot := o.control.scheduler.snapshot
	allocated, freed := snapshot.ResourceClaims()
	effects := Effects{Gone: freed, Put: append(snapshot.Storage(), allocated...)}
	for _, preemption := range o.Preemptions {
		for _, victim := range preemption.Victims {
			effects.Gone = append(effects.Gone, victim.Key())
		}
	}
	for _, pod := range o.control.all {
		if pod.origin != nil && (pod.deleted || pod.placed != pod.origin) {
			effects.Gone = append(effects.Gone, pod.origin.Key())
		}
		if !pod.deleted && pod.placed != nil && pod.placed != pod.origin {
			effects.Put = append(effects.Put, pod.placed)
		}
	}
	effects.Put = append(effects.Put, o.control.usage.records()...)
	return effects
}

// Apply makes the effects part of a view, so that the next simulation starts from them.
func (e Effects) Apply(view *cluster.View) {
	for _, key := range e.Gone {
		view.Delete(key)
	}
	for _, object := range e.Put {
		view.Put(object)
	}
}
