package message

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// toneOf takes an event of an earlier release, which has no severity, for the worst.
func toneOf(severity event.Severity) Tone {
	switch severity {
	case event.SeverityWarning:
		return ToneWarning
	case event.SeverityInfo:
		return ToneInfo
	default:
		return ToneBad
	}
}

// shortName gives "shop/web". The line below the headline has the kind and the cluster.
func shortName(namespace string, workload event.Workload) string {
	const longest = 70
	return clean(namespace+"/"+workload.Name, longest)
}

func shortNameOf(data event.Data) string {
	return shortName(data.Diagnosis.Namespace, data.Diagnosis.Workload)
}

// condition says how bad it is in words, for those who do not see the colour. It follows "is".
func condition(data event.Data) string {
	switch severity := data.Severity(); {
	case severity == event.SeverityCritical:
		return "down"
	case severity == event.SeverityWarning && data.Incident.Pods.Ready > 0:
		return "degraded"
	case severity == event.SeverityInfo && data.Diagnosis.Priority >= 0:
		return "stuck in a rollout"
	default:
		return "stuck"
	}
}

// stuckHeadline gives a message that starts with the subject and the cause, and the sentences that its line had no room for.
func stuckHeadline(data event.Data, subject string) (m Message, why string) {
	d := data.Diagnosis
	reason, why := reasonOf(d), d.Why
	if utf8.RuneCountInString(subject+": "+reason) > maxHeadline {
		reason, why = briefReason(d), words.Sentences(words.AsSentence(reason), why)
	}
	return newMessage(toneOf(data.Severity()), subject, ": "+reason), why
}

func reasonOf(d event.Diagnosis) string { return hostsOf(d).shorten(cmp.Or(d.Headline, d.Summary)) }

// briefReason is for a headline that is too long.
func briefReason(d event.Diagnosis) string {
	pool := "its pool"
	if d.Pool != "" {
		pool = "the pool " + clean(d.Pool, 24)
	}
	switch d.Cause {
	case event.CausePoolLimit:
		return pool + " may not grow"
	case event.CausePoolUnhealthy:
		return pool + " delivers no node"
	default:
		return cmp.Or(causeInBrief[d.Cause], "its pods get no node")
	}
}

var causeInBrief = map[event.Cause]string{
	event.CauseTaint:          "a taint keeps it out",
	event.CauseCordon:         "its nodes are cordoned",
	event.CauseNodeUnhealthy:  "its nodes are unhealthy",
	event.CauseSelector:       "no node matches it",
	event.CauseResource:       "no node has room for it",
	event.CausePVC:            "its volume holds it up",
	event.CausePodAffinity:    "a pod affinity rule holds it up",
	event.CauseTopologySpread: "its spread cannot be kept",
	event.CauseHostPort:       "its host port is taken",
	event.CauseDevice:         "it gets no device",
	event.CauseQuota:          "a quota holds it up",
	event.CauseRejected:       "its pods are refused",
	event.CauseGated:          "a scheduling gate holds it",
	event.CauseScheduler:      "no scheduler takes it",
	event.CauseNoNodes:        "the cluster has no nodes",
}

// status gives "Deployment in prod · 0 of 2 Ready · since 09:30".
func status(data event.Data) Document {
	kind := clean(data.Diagnosis.Workload.Kind, 63) + inCluster(clean(data.Incident.Cluster, 63))
	if data.Diagnosis.Workload.Kind != "Pod" {
		kind += " · " + podCounts(data.Incident.State, data.Severity(), data.Incident.Pods)
	}
	return line(plain(kind+" · since "), instant(data.Incident.Since))
}

func podCounts(state event.State, severity event.Severity, pods event.PodCounts) string {
	switch {
	case state != event.StateStuck, severity == event.SeverityCritical:
		return readyOf(pods)
	case pods.Ready == 0:
		return words.Count(pods.Stuck, "pod") + " stuck"
	case pods.Ready >= pods.Wanted:
		return fmt.Sprintf("%s, %d stuck", readyOf(pods), pods.Stuck)
	default:
		return readyOf(pods)
	}
}

func readyOf(pods event.PodCounts) string {
	return fmt.Sprintf("%d of %d Ready", pods.Ready, max(pods.Wanted, pods.Ready))
}

// ObstacleOf gives what a storm is said to be behind.
func ObstacleOf(d event.Diagnosis) string { return hostsOf(d).shorten(cmp.Or(d.Obstacle, d.GroupKey)) }
