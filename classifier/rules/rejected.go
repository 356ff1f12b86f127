package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// rejectedRule is for pods that the API server refuses to create, other than for a quota.
type rejectedRule struct{}

var _ interface {
	workloadFixer
	releaseRule
} = rejectedRule{}

func (rejectedRule) cause() event.Cause { return event.CauseRejected }

func (rejectedRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonLimitRange: {
			meaning: "The pod's requests or limits are outside the namespace's LimitRange.",
			next:    "bring them within the LimitRange",
			how:     "See `kubectl describe limitrange`.",
		},
		schedmsg.ReasonPodSecurity: {
			meaning: "The pod asks for more privilege than the namespace allows.",
			next:    "set the securityContext fields that the text lists",
		},
		schedmsg.ReasonWebhookDenied: {
			meaning: "An admission webhook refused the pod.",
			next:    "change the pod as the text says, or ask the webhook's owner for an exception",
		},
		schedmsg.ReasonWebhookFailed: {
			meaning: "An admission webhook does not answer, and pods are refused until it does.",
			next:    "bring the webhook's service back",
			how:     "Find it in `kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml`.",
		},
		schedmsg.ReasonAdmissionPolicy: {
			meaning: "An admission policy refused the pod.",
			next:    "change the pod as the text says, or ask the policy's owner for an exception",
		},
		schedmsg.ReasonPriorityClassMissing: {
			meaning: "The pod names a priority class that does not exist.",
			next:    "choose one that exists",
			how:     "See `kubectl get priorityclass`.",
		},
		schedmsg.ReasonServiceAccountMissing: {
			meaning: "The pod's service account is missing from its namespace, or not ready.",
			next:    "create it, or correct serviceAccountName",
		},
		schedmsg.ReasonRuntimeClassMissing: {
			meaning: "The pod names a runtime class that does not exist.",
			next:    "choose one that exists",
			how:     "See `kubectl get runtimeclass`.",
		},
		schedmsg.ReasonNamespaceTerminating: {
			meaning: "The namespace is being deleted.",
			next:    "deploy to another namespace, or create this one again once it is gone",
		},
		schedmsg.ReasonInvalidPod: {
			meaning: "The pod's spec is invalid. A LimitRange's default limit below a request can make it so.",
			next:    "correct the field that the text names",
		},
		schedmsg.ReasonRefused: {
			meaning: "The pod was refused, for a reason that unpend has no meaning for.",
			next:    "read the API server's whole answer",
			how:     "`kubectl describe` on the pod's owner shows it.",
		},
	}
}

// AdmissionClause gives the reason in a controller's message about a failed create.
func AdmissionClause(message schedmsg.Message) schedmsg.Clause {
	if message.Author == schedmsg.AuthorAdmission && len(message.Clauses) > 0 {
		return message.Clauses[0]
	}
	return schedmsg.Clause{Cause: event.CauseRejected, Reason: schedmsg.ReasonRefused, Text: message.Text}
}

// CreateFailure describes why a controller cannot create pods. The error that a simulation came to, if it is not nil,
// is preferred to the controller's message, which may be old.
func CreateFailure(in *Input, message schedmsg.Message, simulated *simulate.AdmissionError) Finding {
	clause := AdmissionClause(message)
	if simulated != nil {
		clause.Reason, clause.Name, clause.Text = simulated.Reason, simulated.Name, cmp.Or(simulated.Detail, clause.Text)
	}
	var found Finding
	if clause.Reason.Cause() == event.CauseQuota {
		found = describeQuota(in, clause, simulated)
	} else {
		found = describeRejection(in, clause)
	}
	if simulated != nil && simulated.OfClaim {
		found.Detail = found.Obstacle + " refuses a claim: " + simulated.Detail
		found.Advice[0].Title = "Bring the claim's size within the LimitRange"
	}
	if in.BackingOff != nil {
		retry := remedy.RetryNow(in.BackingOff)
		retry.Title = "Unless the template changed, make the controller try again afterwards"
		found.Advice = append(found.Advice, retry)
	}
	return found
}

func describeRejection(in *Input, clause schedmsg.Clause) Finding {
	name := clause.Name
	found := Finding{Cause: event.CauseRejected, Key: string(clause.Reason) + "/" + name}
	// The key differs for each of these, so one ID serves them all.
	step := func(action event.Action, by event.Role, title string, commands ...string) {
		found.Advice = advice("satisfy-admission", action, by, title, "", commands...)
	}
	switch clause.Reason {
	case schedmsg.ReasonLimitRange:
		all := objectNames(in.View, cluster.KindLimitRange, in.Key.Namespace)
		unknown := name == "" && len(all) > 1
		name = cmp.Or(name, words.And(all))
		found.Key, found.Obstacle = "limit-range/"+in.Key.Namespace+"/"+name, words.Sentences("the LimitRange", name)
		if unknown {
			found.Obstacle = "one of the LimitRanges of " + in.Key.Namespace
		}
		found.Detail = found.Obstacle + " refuses the pod: " + clause.Text
		step(event.ActionCorrect, event.RoleTeam, "Bring the pod's requests and limits within the LimitRange",
			remedy.Kubectl(in.Key.Namespace, "describe", "limitrange"))
	case schedmsg.ReasonPriorityClassMissing, schedmsg.ReasonRuntimeClassMissing:
		kind := cluster.KindPriorityClass
		if clause.Reason == schedmsg.ReasonRuntimeClassMissing {
			kind = cluster.KindRuntimeClass
		}
		found.Obstacle = "the missing " + kind + " " + name
		found.Detail = "the pod names the " + kind + " " + name + ", which does not exist" + alternatives(in.View, kind, name)
		step(event.ActionChangeAdmission, event.RoleAdmin, "Create the "+kind+" "+name+", or have the template name another")
	case schedmsg.ReasonServiceAccountMissing:
		found.Key, found.Obstacle = "service-account/"+in.Key.Namespace+"/"+name, "the missing service account "+in.Key.Namespace+"/"+name
		found.Detail = "the pod names the service account " + name + ", which does not exist"
		step(event.ActionCorrect, event.RoleTeam, "Create the service account, or correct serviceAccountName",
			remedy.Kubectl(in.Key.Namespace, "create", "serviceaccount", name))
	case schedmsg.ReasonPodSecurity:
		found.Key = "pod-security/" + in.Key.Namespace
		found.Obstacle = words.Sentences("the Pod Security level", name, "of", in.Key.Namespace)
		found.Detail = "Pod Security refuses the pod: " + clause.Text
		step(event.ActionCorrect, event.RoleTeam, "Set the securityContext that the message asks for")
	case schedmsg.ReasonWebhookFailed:
		found.Obstacle = "the failing webhook " + name
		found.Summary = "the API server cannot reach the admission webhook " + name + ", and so refuses the pod"
		found.Detail = clause.Text
		step(event.ActionRepair, event.RoleAdmin, "Bring the webhook's service back",
			remedy.Kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"))
	case schedmsg.ReasonWebhookDenied, schedmsg.ReasonAdmissionPolicy:
		found.Obstacle, found.Detail = "the admission policy "+name, clause.Text
		found.Summary = found.Obstacle + " refuses the pod"
		if _, why, given := strings.Cut(clause.Text, "request: "); given && len(why) <= maxQuote {
			found.Summary += ": " + why
		}
		step(event.ActionCorrect, event.RoleTeam, "Change the pod as the policy's message asks, or ask its owner for an exception")
	default:
		found.Key, found.Obstacle = in.ownKey(), "the API server's refusal of "+in.ownKey()
		found.Detail = "the API server refuses the pod: " + clause.Text
		step(event.ActionCorrect, event.RoleTeam, "Correct what the message names")
	}
	return found
}

// workloadChanges moves requests and limits to the nearest figures that the namespace's LimitRanges allow.
func (rejectedRule) workloadChanges(in *Input, a remedy.Attempt) []remedy.Change {
	rejected := a.Outcome.Rejected
	if rejected == nil || rejected.Reason != schedmsg.ReasonLimitRange && rejected.Reason != schedmsg.ReasonInvalidPod ||
		a.Plan.Has(remedy.LowerRequests) || a.Plan.Has(remedy.MeetLimitRange) {
		return nil
	}
	var settings []remedy.Setting
	var titles, subjects []string
	action, cutsWritten := event.ActionCorrect, false
	items := containerLimits(in)
	for _, container := range simulate.Containers(&in.Workload.NextPod(nil).Spec) {
		for _, name := range remedy.Overcommittable {
			request := cluster.NewAmount(name, container.Resources.Requests[name])
			limit := cluster.NewAmount(name, container.Resources.Limits[name])
			allowedRequest, allowedLimit := withinLimits(items, request, limit)
			if 2*allowedRequest.Value < request.Value {
				return nil
			}
			if allowedRequest.Value < request.Value {
				action = event.ActionLowerRequest
				cutsWritten = cutsWritten || !in.Workload.Mutations().Request(container, name).Defaulted()
			}
			if allowedRequest != request || allowedLimit != limit {
				subjects = append(subjects, container.Name, string(name))
			}
			if allowedRequest != request {
				settings = append(settings, remedy.Setting{Container: container.Name, To: allowedRequest})
				titles = append(titles, fmt.Sprintf("the %s request of %s to %s", name, container.Name, allowedRequest))
			}
			if allowedLimit != limit {
				settings = append(settings, remedy.Setting{Container: container.Name, To: allowedLimit, Limit: true})
				titles = append(titles, fmt.Sprintf("the %s limit of %s to %s", name, container.Name, allowedLimit))
			}
		}
	}
	if settings == nil {
		return nil
	}
	return []remedy.Change{{
		Kind: remedy.MeetLimitRange, Actions: []event.Action{action}, Workaround: cutsWritten, Needed: true,
		Subjects: subjects, Disruption: remedy.Notable,
		Title: "set " + words.And(titles), EditSpec: remedy.ApplySettings(settings),
		Warning: "Check that the pod can live with that: over its CPU limit it is slowed down, and over its memory limit it is killed.",
	}}
}

func (rejectedRule) fields(_ *Input, spec *corev1.PodSpec) fields { return resourceFields(spec, true) }

func containerLimits(in *Input) []corev1.LimitRangeItem {
	var items []corev1.LimitRangeItem
	for _, limitRange := range cluster.List[*cluster.LimitRange](in.View, cluster.KindLimitRange, in.Key.Namespace) {
		items = append(items, limitRange.Limits...)
	}
	return slices.DeleteFunc(items, func(item corev1.LimitRangeItem) bool { return item.Type != corev1.LimitTypeContainer })
}

func withinLimits(items []corev1.LimitRangeItem, request, limit cluster.Amount) (cluster.Amount, cluster.Amount) {
	for _, item := range items {
		request.Value = max(request.Value, cluster.NewAmount(request.Name, item.Min[request.Name]).Value)
		if limit.Value > 0 {
			// A default limit can be below the request that was written.
			limit.Value = max(limit.Value, request.Value)
		}
		if most := cluster.NewAmount(request.Name, item.Max[request.Name]).Value; most > 0 {
			request.Value, limit.Value = min(request.Value, most), min(limit.Value, most)
		}
	}
	return request, limit
}
