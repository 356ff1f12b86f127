package replay

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/watcher/cluster"
)

// run is one replay: the steps that every controller is made of.
type run struct {
	*Subject
	change  Change
	order   fit.Order
	rollout cluster.Rollout
	world   *fit.World
	quota   *ledger
	// next is the pod that the controller creates, and invalid the reason why it cannot.
	next      *corev1.Pod
	nextJudge *fit.Judge
	invalid   *Refusal
	volumes   []corev1.Volume
	judges    map[cluster.Spec]*fit.Judge
	members   []*member
	running   int
	// halted means that the controller does not do what the change asks for.
	halted bool
	// drowsy means that a pod created now is tried, and falls asleep, before those in its way have stopped.
	drowsy  bool
	outcome Outcome
}

// member is one of the workload's pods.
type member struct {
	// origin is nil for a pod that the replay created.
	origin *cluster.Pod
	// placed is nil while the pod has no node.
	placed *cluster.Pod
	judge  *fit.Judge
	name   string
	// superseded marks a pod that the controller means to replace.
	superseded bool
	// asleep marks a pod that the scheduler will not try again for minutes.
	asleep bool
	gone   bool
}

func newRun(s *Subject, change Change, order fit.Order) *run {
	r := &run{
		Subject: s, change: change, order: order, world: fit.NewWorld(s.View, change.Nodes...),
		next: s.NextPod(change.Edit), judges: map[cluster.Spec]*fit.Judge{}, outcome: Outcome{Untouched: true},
	}
	if s.Controller != nil {
		r.rollout = *cmp.Or(change.Rollout, s.Controller.Rollout, &cluster.Rollout{})
	}
	r.quota, r.invalid = newLedger(s, r.next, change.LiftQuota), Validate(s.View, r.next)
	if len(r.next.Spec.Volumes) > 0 {
		r.volumes = s.Template().Spec.Volumes
	}
	for _, pod := range s.Workload.Pods {
		switch {
		case pod.Finished():
		case pod.Deleting:
			r.world.Remove(pod)
			r.quota.refund(pod.Profile)
			r.outcome.Untouched = false
		case pod.Node == "":
			r.members = append(r.members, &member{origin: pod, name: pod.Name})
		default:
			r.members = append(r.members, &member{origin: pod, name: pod.Name, placed: pod})
			r.running++
		}
	}
	return r
}

// edited reports whether the template differs from the one that the controller last acted on.
func (r *run) edited() bool {
	return r.change.Edit != nil || r.Controller != nil && r.Controller.Unobserved
}

func (r *run) own(pod *cluster.Pod) bool { return slices.Contains(r.Workload.Pods, pod) }

func (r *run) judgeOf(m *member) *fit.Judge {
	if m.judge != nil {
		return m.judge
	}
	if m.judge = r.judges[m.origin.Spec]; m.judge == nil {
		m.judge = r.world.Judge(fit.Pod{Profile: m.origin.Profile, Spec: &r.decode(m.origin.Spec).Spec, Own: r.own})
		r.judges[m.origin.Spec] = m.judge
	}
	if !slices.Equal(m.judge.Pod.Claims, m.origin.Claims) {
		m.judge = m.judge.Replica(m.origin.Claims, m.judge.Only())
	}
	return m.judge
}

func (r *run) judgeOfNext() *fit.Judge {
	if r.nextJudge == nil {
		r.nextJudge = r.world.Judge(fit.Pod{Profile: cluster.NewProfile(r.next), Spec: &r.next.Spec, Own: r.own})
	}
	return r.nextJudge
}

// create adds a pod of the current template, with the claims that it brings. It gives nil if the pod is refused.
// An empty name has one made up, and node pins a DaemonSet's pod.
func (r *run) create(name, node string) *member {
	name = cmp.Or(name, r.Workload.Key.Name+"-new-"+strconv.Itoa(len(r.members)))
	claims, refused := r.createClaims(name)
	if refused = cmp.Or(r.invalid, refused); refused == nil {
		refused = r.quota.charge(r.quota.podCost(r.judgeOfNext().Pod.Profile))
	}
	if r.outcome.Refused = refused; refused != nil {
		return nil
	}
	m := &member{name: name, judge: r.judgeOfNext(), asleep: r.drowsy}
	if node != "" && slices.ContainsFunc(r.next.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.DoNotSchedule
	}) {
		// Which domains count depends on the node that the pod is pinned to, so these pods cannot share a judge.
		m.judge = r.world.Judge(fit.Pod{Profile: m.judge.Pod.Profile, Spec: pinned(&r.next.Spec, node), Own: r.own})
	}
	if node != "" || !slices.Equal(claims, m.judge.Pod.Claims) {
		m.judge = m.judge.Replica(claims, node)
	}
	r.members = append(r.members, m)
	return m
}

func (r *run) createClaims(pod string) (names []string, refused *Refusal) {
	var templates []*cluster.Claim
	if r.Controller != nil {
		templates = r.Controller.ClaimTemplates
	}
	create := func(claim cluster.Claim, name string) {
		claim.Namespace, claim.Name = r.Namespace, name
		if names = append(names, name); refused == nil && !r.world.HasClaim(r.Namespace, name) {
			if refused = r.quota.charge(claimCost(&claim)); refused == nil {
				r.world.CreateClaim(claim)
			}
		}
	}
	for _, template := range templates {
		create(*template, template.Name+"-"+pod)
	}
	for i := range r.volumes {
		switch volume := &r.volumes[i]; {
		case slices.ContainsFunc(templates, func(t *cluster.Claim) bool { return t.Name == volume.Name }):
		case volume.Ephemeral != nil:
			create(*cluster.NewClaim(&corev1.PersistentVolumeClaim{Spec: volume.Ephemeral.VolumeClaimTemplate.Spec}), pod+"-"+volume.Name)
		default:
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return names, refused
}

// place gives a pod a node if it has none, and reports whether it has one then. The pod may be nil.
func (r *run) place(m *member) bool {
	if m == nil || m.placed != nil {
		return m != nil
	}
	judge := r.judgeOf(m)
	spec := judge.Pod.Spec
	if len(spec.SchedulingGates) > 0 && !r.Planned || r.Unserved != "" && spec.SchedulerName == r.Unserved {
		return false
	}
	if m.placed = judge.Place(m.name, r.order); m.placed == nil {
		return false
	}
	r.running++
	r.outcome.Untouched, r.outcome.Slow = false, r.outcome.Slow || m.asleep
	if !m.superseded {
		r.outcome.placer = judge
	}
	return true
}

// placeAll tries every pod without a node, and reports whether any got one.
func (r *run) placeAll() (progress bool) {
	// hopeless holds the judges that have found no node, and whether their pods then oversleep.
	hopeless := map[*fit.Judge]bool{}
	// rivals are old pods that a new one's arrival may let in, and that then take the room meant for the next.
	var rivals []*member
	for _, m := range r.members {
		if m.gone || m.placed != nil {
			continue
		}
		judge := r.judgeOf(m)
		oversleeps, known := hopeless[judge]
		if !known && r.place(m) {
			for progress = true; len(rivals) > 0 && r.place(rivals[0]); {
				rivals = rivals[1:]
			}
			continue
		}
		if !known {
			oversleeps = !m.superseded && judge.Oversleeps()
			hopeless[judge] = oversleeps
		}
		m.asleep = m.asleep || oversleeps
		if m.superseded && judge.WelcomesPeers() {
			rivals = append(rivals, m)
		}
	}
	return progress
}

// removeUnawaited is for a controller that creates the next pod while this one is still terminating.
func (r *run) removeUnawaited(m *member) {
	if next := r.judgeOfNext(); m.placed != nil && !r.drowsy {
		r.drowsy = next.Oversleeps() && len(next.Fitting(1)) == 0
	}
	r.remove(m)
}

func (r *run) remove(m *member) {
	m.gone, r.outcome.Untouched = true, false
	if m.origin != nil {
		r.quota.refund(m.origin.Profile)
	}
	if m.placed == nil {
		return
	}
	r.world.Remove(m.placed)
	r.running--
	if m.placed == m.origin {
		r.outcome.Restarts++
		r.outcome.Downtime = r.outcome.Downtime || r.running == 0
	}
}
