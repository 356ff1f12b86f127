package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// stepsPerPatchByte is the cost, in the steps of a fit.Budget, of writing a spec as a patch, its undo and YAML.
const stepsPerPatchByte = 40

// fixWriter turns a plan and its simulation into a fix.
type fixWriter struct {
	workload     *simulate.Workload
	origin       origin
	backingOff   []*cluster.Owner
	unverifiable bool
	rules        Rules
}

func newFixWriter(problem Problem) fixWriter {
	return fixWriter{problem.Workload, findOrigin(problem.Workload, problem.Operators), problem.BackingOff, problem.Unverifiable, problem.Rules}
}

// write gives false for a plan that cannot be carried out.
func (w fixWriter) write(a Attempt, against competition) (event.Fix, bool) {
	fix, steps := describe(a)
	update, possible := w.update(a.Plan)
	if !possible || slices.ContainsFunc(a.Plan, func(c Change) bool { return c.Allows != nil && !c.Allows(a.Outcome) }) {
		return fix, false
	}
	fix.YAML, fix.Detail = update.yaml, words.Sentences(fix.Detail, update.detail)
	fix.Warning = words.Sentences(fix.Warning, update.warning, restartWarning(a.Outcome))
	w.addEvictions(&fix, a.Outcome)
	switch ownObject := a.Plan.Get(Revert).OwnObject; {
	case ownObject && w.origin.owner.Kind != "":
		steps = Steps{}
	case a.Plan.updatesPods():
		steps = w.inSafeOrder(a.Plan, steps, update.steps)
	case !ownObject:
		steps = steps.Then(retrySteps(w.backingOff))
	}
	if (update.yaml != "" || a.Plan.Get(Revert).OwnObject || a.Plan.Get(ChangeStorage).OwnObject) && !w.workload.Planned {
		fix.Warning = words.Sentences(fix.Warning, w.origin.warning())
	}
	fix.Commands, fix.Undo, fix.Patches = steps.Commands, steps.Undo, steps.Patches
	fix.Verified = !update.manual && !w.unverifiable && !a.Outcome.CutShort
	w.qualify(&fix, a, against)
	return fix, true
}

func (w fixWriter) addEvictions(fix *event.Fix, outcome simulate.Outcome) {
	victims, sentence := w.rules.Evictions(outcome)
	if fix.Victims, fix.Warning = victims, words.Sentences(sentence, fix.Warning); victims != nil {
		fix.Impact = event.ImpactEviction
	}
}

// update gives how a plan reaches the workload, apart from its changes' own Steps.
func (w fixWriter) update(p Plan) (workloadUpdate, bool) {
	switch revert := p.Get(Revert); {
	case p.updatesPods():
		w.workload.Budget.Spend(w.workload.Template().Size() * stepsPerPatchByte)
		return updateWorkload(w.workload, w.origin, p)
	case revert.OwnObject && w.origin.owner.Kind != "":
		return w.origin.inOwner(revert.inManifest), true
	default:
		yaml := cmp.Or(revert.inObject, revert.inManifest.at(specPath(w.workload.Kind())).yaml())
		return workloadUpdate{yaml: yaml, manual: revert.Manual}, true
	}
}

// qualify warns of what could still keep the pods waiting, and takes back Verified for it.
func (w fixWriter) qualify(fix *event.Fix, a Attempt, against competition) {
	doubt := func(warning string) { fix.Verified, fix.Warning = false, words.Sentences(fix.Warning, warning) }
	if a.Outcome.Promising() {
		fix.Warning = words.Sentences("This was simulated for only some of the pods, and may not be enough for all.", fix.Warning)
	}
	if w.oldPodsMayTakeQuota(a.Plan) {
		doubt("An old ReplicaSet also waits for the quota, and its pods may take the new room first.")
	} else if rivals := a.Plan.Get(RaiseQuota).Rivals; rivals > 0 {
		fix.Rivals = rivals
		doubt(words.Count(rivals, "pod") + " of other workloads " + words.Pick(rivals, "waits", "wait") +
			" for quota too, and this is not enough for them all.")
	}
	for _, c := range a.Plan {
		if c.Doubt != "" || c.Manual && c.Pool.Pool != nil {
			doubt(c.Doubt)
		}
	}
	if a.Growth.Doubt != nil && a.Growth.Outcome.Placed {
		doubt(w.rules.Doubt(a.Growth))
	}
	for _, pool := range against.pools {
		if !slices.Contains(fix.Pools, pool) {
			fix.Pools = append(fix.Pools, pool)
		}
	}
	if a.Plan.Get(ChangeStorage).PerNodeVolumes && len(a.Outcome.Preemptions) > 0 {
		doubt("The pod may wait five minutes: the scheduler has found the nodes full, and does not look again when its storage changes.")
	}
	if a.Outcome.AbortsOnDevices() {
		doubt(simulate.AbortWarning)
	}
	if a.Outcome.Slow {
		doubt(simulate.SlowWarning)
	}
	fix.Rivals += against.rivals
	crowd := words.Count(against.rivals, "other Pending pod") + words.Pick(against.rivals, " waits", " wait") +
		" for the same room, and it will not hold them all"
	switch {
	case against.lost != nil:
		doubt(crowd + ", so these pods may get none of it.")
	case against.midRollout:
		doubt("Other Pending pods may take the room that an old pod gives up, before its replacement does.")
	case against.rivals > 0 && a.Outcome.ClaimsDevices():
		doubt(words.Count(against.rivals, "other Pending pod") + " may take the devices first.")
	case against.crowded:
		fix.Warning = words.Sentences(fix.Warning, crowd+".")
	}
}

// describe joins the texts of a plan's changes, and their own steps.
func describe(a Attempt) (event.Fix, Steps) {
	fix := event.Fix{AppliedBy: event.RoleTeam, Nodes: a.nodes(), Impact: impact(a.Outcome)}
	plan := slices.Clone(a.Plan)
	var titles []string
	var steps Steps
	for i, c := range plan {
		if c.Complete != nil {
			c = c.Complete(a.Outcome)
			plan[i] = c
		}
		if len(c.Steps.Commands) > 0 && !c.OwnObject || c.Pool.Pool != nil {
			fix.AppliedBy = event.RoleAdmin
		}
		if fix.Capacity = cmp.Or(fix.Capacity, c.Capacity); c.Evicts && fix.Impact != event.ImpactDowntime {
			fix.Impact = event.ImpactEviction
		}
		titles, steps = append(titles, c.Title), steps.Then(c.Steps)
		fix.Detail, fix.Warning = words.Sentences(fix.Detail, c.Detail), words.Sentences(fix.Warning, c.Warning)
		for _, action := range c.Actions {
			if !slices.Contains(fix.Actions, action) {
				fix.Actions = append(fix.Actions, action)
			}
		}
	}
	if a.Growth.Outcome.Placed {
		fix.Pools, fix.Detail = slices.Clone(a.Growth.Pools), words.Sentences(fix.Detail, describeGrowth(a.Growth))
	}
	fix.Title, fix.Fingerprint = words.Capitalize(strings.Join(titles, ", and ")), plan.fingerprint()
	return fix, steps
}

func impact(outcome simulate.Outcome) event.Impact {
	switch {
	case outcome.Downtime:
		return event.ImpactDowntime
	case outcome.Restarts > 0:
		return event.ImpactRestart
	default:
		return event.ImpactNone
	}
}

// inSafeOrder changes the workload before the cluster, or pods of the old template would take the new room. A
// Deployment comes last instead: it rolls past such pods, and may stop running ones, so the room must be there first.
func (w fixWriter) inSafeOrder(p Plan, forCluster, forWorkload Steps) Steps {
	kind, controller := w.workload.Kind(), w.workload.Controller
	if kind == cluster.KindDeployment || slices.ContainsFunc(p, func(c Change) bool { return c.Prerequisite }) {
		return forCluster.Then(forWorkload)
	}
	// The controller hits the quota again in between, and backs off. A CronJob's new run soon retries by itself.
	if p.Has(RaiseQuota) && controller != nil && kind != cluster.KindCronJob && !w.workload.Planned {
		forCluster = forCluster.Then(retrySteps([]*cluster.Owner{controller}))
	}
	return forWorkload.Then(forCluster)
}

// oldPodsMayTakeQuota reports whether a raised quota also lets a superseded ReplicaSet create the pods that it lacks.
// Whether it does so before the rollout has scaled it down is a race, which no simulation can settle.
func (w fixWriter) oldPodsMayTakeQuota(p Plan) bool {
	if !p.Has(RaiseQuota) || w.workload.Kind() != cluster.KindDeployment {
		return false
	}
	current := w.workload.Objects.CurrentReplicaSet(w.workload.Controller)
	return slices.ContainsFunc(w.backingOff, func(set *cluster.Owner) bool { return p.editsSpec() || set != current })
}

// writePartial is for a plan that is not enough. remaining is a noun phrase for what holds the pods after it.
func (w fixWriter) writePartial(a Attempt, remaining string) (event.Fix, bool) {
	fix, possible := w.write(a, competition{})
	shortfall := "This is not enough"
	if a.Plan[0].Needed {
		shortfall = "This is needed, but not enough"
	}
	if placed := a.Outcome.Wanted - a.Outcome.Unplaced; placed > 0 {
		shortfall += fmt.Sprintf(" for more than %d of the %d replicas", placed, a.Outcome.Wanted)
	}
	if remaining != "" {
		shortfall += ": what remains is " + remaining
	}
	fix.Verified, fix.Warning = false, words.Sentences(shortfall+".", fix.Warning)
	return fix, possible
}

func restartWarning(outcome simulate.Outcome) string {
	switch {
	case outcome.Downtime:
		return "This means downtime: the running pods stop before the new ones are up."
	case outcome.Restarts > 0:
		return "This restarts the running pods."
	default:
		return ""
	}
}
