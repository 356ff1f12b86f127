package simulate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// admission is the API server's answer to each pod that the controller creates, and to the claims that come with it.
type admission struct {
	// pod is what the controller creates, with the API server's defaults. Replicas differ only in name and claims.
	pod  *corev1.Pod
	info *cluster.PodInfo
	// invalid is why every such pod is rejected, or nil.
	invalid        *AdmissionError
	claimTemplates []*cluster.Claim
	// volumes are those of the template that no claim template replaces.
	volumes  []corev1.Volume
	quota    *quotaAdmission
	snapshot *fit.Snapshot
	budget   *fit.Budget
}

// admit creates a pod's claims and charges the quotas. It names the claims that the pod mounts.
func (a *admission) admit(name string) (claims []string, rejected *AdmissionError) {
	claims, rejected = a.createClaims(name)
	rejected = cmp.Or(a.invalid, rejected)
	if rejected != nil {
		return nil, rejected
	}
	return claims, a.quota.admitPod(a.info)
}

func (a *admission) createClaims(pod string) (names []string, rejected *AdmissionError) {
	ensure := func(claim cluster.Claim, name string) {
		names = append(names, name)
		if rejected != nil || !a.budget.Spend(stepsPerItem) || a.snapshot.HasClaim(a.pod.Namespace, name) {
			return
		}
		claim.Namespace, claim.Name = a.pod.Namespace, name
		if claim.Class == nil {
			claim.Class = fit.DefaultClass(a.snapshot.View())
		}
		if rejected = validateClaim(a.snapshot.View(), &claim); rejected == nil {
			rejected = a.quota.admitClaim(&claim)
		}
		if rejected == nil {
			a.snapshot.CreateClaim(claim)
		}
	}
	for _, template := range a.claimTemplates {
		ensure(*template, template.Name+"-"+pod)
	}
	// The view keeps only these two kinds of volume.
	for i := range a.volumes {
		volume := &a.volumes[i]
		if volume.Ephemeral == nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
			continue
		}
		claim := cluster.NewClaim(&corev1.PersistentVolumeClaim{Spec: volume.Ephemeral.VolumeClaimTemplate.Spec})
		ensure(*claim, pod+"-"+volume.Name)
	}
	return names, rejected
}

// AdmitClaim is the API server's answer to a claim that is created by itself. It charges the view's quotas.
func AdmitClaim(view *cluster.View, claim cluster.Claim) *AdmissionError {
	if claim.Class == nil {
		claim.Class = fit.DefaultClass(view)
	}
	budget := new(fit.Budget)
	usage := newQuotaUsage(view, claim.Namespace, newScopeMatcher(view, cluster.Spec.Template), budget)
	// A quota with scopes counts only pods.
	quota := &quotaAdmission{lines: slices.DeleteFunc(slices.Clone(usage.lines), func(line *quotaLine) bool { return len(line.quota.Scopes) > 0 }), budget: budget}
	if rejected := cmp.Or(validateClaim(view, &claim), quota.admitClaim(&claim)); rejected != nil {
		return rejected
	}
	Effects{Put: usage.records()}.Apply(view)
	return nil
}
