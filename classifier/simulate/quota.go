package simulate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// Shortfall is one resource of one quota that is too low.
type Shortfall struct {
	Quota *cluster.Quota
	// Name is the quota's own name for the resource, such as requests.cpu.
	Name corev1.ResourceName
	// Used, Hard and Requested are named for the plain resource, such as cpu.
	Used, Hard, Requested cluster.Amount
}

// podResource takes a quota's name for a resource apart: limits.cpu is cpu, of the limits.
func podResource(name corev1.ResourceName) (base corev1.ResourceName, ofLimits bool) {
	if name == "count/pods" {
		return corev1.ResourcePods, false
	}
	plain, ofLimits := strings.CutPrefix(string(name), "limits.")
	return corev1.ResourceName(strings.TrimPrefix(plain, "requests.")), ofLimits
}

// Charge gives what a quota counts for a pod under one of its names.
func Charge(name corev1.ResourceName, pod *cluster.PodInfo) cluster.Amount {
	base, ofLimits := podResource(name)
	if ofLimits {
		return cluster.Amount{Name: base, Value: pod.Limits.Get(base)}
	}
	return cluster.Amount{Name: base, Value: pod.Requests.Get(base)}
}

// claimCharge gives what a quota counts for a claim under one of its names.
func claimCharge(name corev1.ResourceName, claim *cluster.Claim) int64 {
	switch strings.TrimPrefix(string(name), ptr.Deref(claim.Class, "")+".storageclass.storage.k8s.io/") {
	case "persistentvolumeclaims", "count/persistentvolumeclaims":
		return 1
	case "requests.storage":
		return claim.Size
	default:
		return 0
	}
}

// quotaLine is one resource of one quota.
type quotaLine struct {
	quota *cluster.Quota
	// name is the quota's name for the resource, and base is the plain one.
	name, base       corev1.ResourceName
	hard, used, peak int64
}

func (l *quotaLine) add(amount int64) {
	if amount > 0 {
		l.used += min(amount, math.MaxInt64-max(0, l.used))
		l.peak = max(l.peak, l.used)
	}
}

func (l *quotaLine) shortfall(used, requested int64) Shortfall {
	amount := func(value int64) cluster.Amount { return cluster.Amount{Name: l.base, Value: value} }
	return Shortfall{l.quota, l.name, amount(used), amount(l.hard), amount(requested)}
}

// quotaUsage keeps the usage of a namespace's quotas while pods and claims come and go, as the quota controller does.
type quotaUsage struct {
	lines  []*quotaLine
	scopes *scopeMatcher
	budget *fit.Budget
}

func newQuotaUsage(view *cluster.View, namespace string, scopes *scopeMatcher, budget *fit.Budget) *quotaUsage {
	usage := &quotaUsage{scopes: scopes, budget: budget}
	for _, quota := range cluster.List[*cluster.Quota](view, cluster.KindQuota, namespace) {
		usage.track(quota)
	}
	return usage
}

func (u *quotaUsage) track(quota *cluster.Quota) {
	for _, name := range sortedNames(quota.Hard) {
		base, _ := podResource(name)
		u.lines = append(u.lines, &quotaLine{
			quota: quota, name: name, base: base,
			hard: cluster.NewAmount(base, quota.Hard[name]).Value, used: cluster.NewAmount(base, quota.Used[name]).Value,
		})
	}
}

// linesCounting gives the lines of the quotas whose scopes take in a new pod.
func (u *quotaUsage) linesCounting(pod *corev1.Pod) []*quotaLine {
	traits := traitsOf(&pod.Spec)
	return slices.DeleteFunc(slices.Clone(u.lines), func(line *quotaLine) bool { return !traits.within(line.quota) })
}

// cost gives what a line counts for an object of the view, which may be nil.
func (u *quotaUsage) cost(line *quotaLine, object cluster.Object) int64 {
	switch o := object.(type) {
	case *cluster.Pod:
		if !o.Finished() && u.scopes.counts(line.quota, o) {
			return Charge(line.name, o.PodInfo).Value
		}
	case *cluster.Claim:
		return claimCharge(line.name, o)
	}
	return 0
}

// charge adds an object to the quotas that count it, whether or not they have room.
func (u *quotaUsage) charge(object cluster.Object) {
	u.budget.Spend(len(u.lines) * stepsPerItem)
	for _, line := range u.lines {
		line.add(u.cost(line, object))
	}
}

// refund takes an object off the quotas that counted it. A quota's status may lag, so usage stops at zero.
func (u *quotaUsage) refund(object cluster.Object) {
	u.budget.Spend(len(u.lines) * stepsPerItem)
	for _, line := range u.lines {
		line.used = max(0, line.used-u.cost(line, object))
	}
}

// records gives a copy of each quota, with its usage as it is now.
func (u *quotaUsage) records() []cluster.Object {
	var records []cluster.Object
	copies := map[*cluster.Quota]*cluster.Quota{}
	for _, line := range u.lines {
		if copies[line.quota] == nil {
			quota := *line.quota
			quota.Used = corev1.ResourceList{}
			maps.Copy(quota.Used, line.quota.Used)
			copies[line.quota] = &quota
			records = append(records, &quota)
		}
		copies[line.quota].Used[line.name] = cluster.Amount{Name: line.base, Value: line.used}.Quantity()
	}
	return records
}

// withUsage gives a copy of a quota that is being put, with the usage that it would show at once: what the quota of
// its name counts now, and for a new limit the sum of the namespace's pods and claims.
func withUsage(quota *cluster.Quota, view *cluster.View, scopes *scopeMatcher, budget *fit.Budget) *cluster.Quota {
	counted := *quota
	counted.Used = corev1.ResourceList{}
	usage := &quotaUsage{scopes: scopes, budget: budget}
	usage.track(&counted)
	for _, pod := range cluster.List[*cluster.Pod](view, cluster.KindPod, quota.Namespace) {
		usage.charge(pod)
	}
	for _, claim := range cluster.List[*cluster.Claim](view, cluster.KindClaim, quota.Namespace) {
		usage.charge(claim)
	}
	existing := cmp.Or(cluster.Find[*cluster.Quota](view, quota.Key()), &cluster.Quota{})
	for _, line := range usage.lines {
		used, known := existing.Used[line.name]
		if !known {
			used = cluster.Amount{Name: line.base, Value: line.used}.Quantity()
		}
		counted.Used[line.name] = used
	}
	return &counted
}

// quotaAdmission is the ResourceQuota admission plugin, for the pods and claims that one controller creates.
type quotaAdmission struct {
	// lines are those that count the controller's pods.
	lines []*quotaLine
	// injected is what each pod is charged beyond its template.
	injected corev1.ResourceList
	// unlimited lets usage pass the hard limits, to learn how high they must be.
	unlimited bool
	budget    *fit.Budget
}

func (a *quotaAdmission) admitPod(pod *cluster.PodInfo) *AdmissionError {
	return a.admit(func(line *quotaLine) int64 {
		return Charge(line.name, pod).Value + cluster.NewAmount(line.base, a.injected[line.name]).Value
	})
}

func (a *quotaAdmission) admitClaim(claim *cluster.Claim) *AdmissionError {
	return a.admit(func(line *quotaLine) int64 { return claimCharge(line.name, claim) })
}

// admit charges a new object, or gives the first quota that has no room for it.
func (a *quotaAdmission) admit(cost func(*quotaLine) int64) *AdmissionError {
	a.budget.Spend(len(a.lines) * stepsPerItem)
	var short []Shortfall
	for _, line := range a.lines {
		requested := cost(line)
		exceeds := !a.unlimited && requested > 0 && requested > line.hard-line.used
		if exceeds && (short == nil || short[0].Quota == line.quota) {
			short = append(short, line.shortfall(line.used, requested))
		}
	}
	if short != nil {
		return &AdmissionError{Reason: schedmsg.ReasonQuotaExceeded, Name: short[0].Quota.Name, Shortfalls: short}
	}
	for _, line := range a.lines {
		line.add(cost(line))
	}
	return nil
}

// overruns gives the hard limits that were passed, each with its highest usage as Used.
func (a *quotaAdmission) overruns() []Shortfall {
	var over []Shortfall
	for _, line := range a.lines {
		if line.peak > line.hard {
			over = append(over, line.shortfall(line.peak, 0))
		}
	}
	return over
}
