package incident_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/objects"
)

func TestOpening(t *testing.T) {
	play(t, map[string]func(*timeline){
		"it is classified at once, opened after pendingFor, and reminded of": func(tl *timeline) {
			tl.deploy(3)
			tl.expect("59s", "0s classified")
			tl.quiet(incident.ReasonPendingFor)
			tl.expect("9h", "1m0s opened", "4h1m0s reminder", "8h1m0s reminder")
			tl.equal(tl.last().Incident.Pods, event.PodCounts{Wanted: 3, Stuck: 3})
		},
		"remindEvery of zero never reminds": func(tl *timeline) {
			tl.config.Noise.RemindEvery = 0
			tl.open(1)
			tl.expect("100h")
		},
		"what was stuck before the start opens at once, and its id repeats": func(tl *timeline) {
			tl.deploy(1)
			tl.now = zero.Add(time.Hour)
			tl.expect("0s", "1h0m0s classified", "1h0m0s opened")
			first := tl.last().Incident
			tl.equal(first.Since, zero)
			tl.record, tl.stored, tl.events, tl.checked, tl.now = nil, nil, nil, 0, zero.Add(2*time.Hour)
			tl.expect("0s", "2h0m0s classified", "2h0m0s opened")
			tl.equal(tl.last().Incident.ID, first.ID)
		},
		"a short wait ends unheard": func(tl *timeline) {
			tl.deploy(1)
			tl.expect("50s", "0s classified")
			tl.start(tl.pods...)
			tl.expect("1h", "1m5s resolved ready")
			tl.equal(tl.last().Incident.OpenedAt, time.Time{})
			tl.quiet(incident.ReasonShortLived)
		},
		"a pod that no scheduler has seen counts after its 30 seconds": func(tl *timeline) {
			tl.deploy(0)
			tl.Put(tl.web, objects.Replicas(1))
			tl.spawn()
			tl.expect("2m", "30s classified", "1m0s opened")
		},
		"replaced pods do not reset the clock": func(tl *timeline) {
			tl.deploy(1)
			tl.expect("40s", "0s classified")
			tl.Delete(tl.pods[0])
			tl.expect("1s")
			pod := tl.spawn()
			tl.expect("1s")
			tl.Put(pod, tl.Refused())
			tl.expect("1m", "1m0s opened")
		},
		"pods that each wait briefly and then become Ready are a start-up": func(tl *timeline) {
			tl.deploy(1)
			tl.Put(tl.web, objects.Replicas(5))
			tl.expect("40s", "0s classified")
			for pod := tl.pods[0]; tl.now.Before(zero.Add(2 * time.Minute)); tl.expect("40s") {
				tl.start(pod)
				pod = tl.spawn(tl.Refused())
			}
			tl.expect("1m", "2m20s opened")
		},
		"other pods becoming Ready do not excuse one that stays stuck": func(tl *timeline) {
			tl.deploy(2)
			tl.expect("50s", "0s classified")
			tl.start(tl.pods[0])
			tl.expect("1m", "1m0s opened")
		},
		"an excluded namespace has no incidents": func(tl *timeline) {
			tl.config.Namespaces.Exclude = []string{"sh*"}
			tl.deploy(1)
			tl.expect("1h")
			tl.quiet(incident.ReasonExcluded)
		},
		"pods whose Deployment is not in the view wait for it": func(tl *timeline) {
			tl.deploy(1)
			tl.Delete(tl.web)
			tl.expect("3s")
			tl.quiet(incident.ReasonOwnerMissing)
			tl.Put(tl.web)
			tl.expect("1s", "3s classified")
		},
	})
}

func TestHoldingBack(t *testing.T) {
	autoscaler := func(coming bool) func(*event.Diagnosis) {
		return func(d *event.Diagnosis) { d.Autoscaler = &event.Autoscaler{Name: "Karpenter", NodeComing: coming} }
	}
	play(t, map[string]func(*timeline){
		"an override by cause and label sets the wait": func(tl *timeline) {
			tl.config.Noise.Overrides = []config.Override{
				{Match: config.Match{Causes: []string{"resource"}}, Mute: new(true)},
				{Match: config.Match{Labels: map[string]string{"tier": "batch"}}, PendingFor: new(15 * time.Minute)},
			}
			tl.Put(tl.namespace, objects.Label("tier", "batch"))
			tl.deploy(1)
			tl.expect("1h", "0s classified", "15m0s opened")
		},
		"a muted workload is classified and resolved all the same": func(tl *timeline) {
			tl.deploy(1, objects.Annotation("unpend.dev/mute", "true"))
			tl.expect("10h", "0s classified")
			tl.quiet(incident.ReasonMuted)
			tl.start(tl.pods...)
			tl.expect("1m", "10h0m15s resolved ready")
			tl.quiet(incident.ReasonMuted)
		},
		"muting an opened incident stops its reminders and not its end": func(tl *timeline) {
			tl.open(1)
			tl.Put(tl.namespace, objects.Annotation("unpend.dev/mute", "true"))
			tl.expect("9h58m")
			tl.start(tl.pods...)
			tl.expect("1m", "10h0m15s resolved ready")
			tl.equal(tl.last().Incident.OpenedAt, zero.Add(time.Minute))
		},
		"the pod's annotations go before the namespace's, and those before overrides": func(tl *timeline) {
			tl.config.Noise.Overrides = []config.Override{{Mute: new(true), PendingFor: new(time.Hour)}}
			tl.Put(tl.namespace, objects.Annotation("unpend.dev/mute", "false"),
				objects.Annotation("unpend.dev/pending-for", "9m"))
			tl.deploy(1, objects.PodAnnotation("unpend.dev/pending-for", "3m"))
			tl.expect("10m", "0s classified", "3m0s opened")
		},
		"a bad annotation is reported and the next one counts": func(tl *timeline) {
			tl.Put(tl.namespace, objects.Annotation("unpend.dev/pending-for", "2m"))
			tl.deploy(1, objects.Annotation("unpend.dev/pending-for", "30"), objects.Annotation("unpend.dev/mute", "maybe"))
			tl.expect("10m", "0s classified", "2m0s opened")
			want := []string{
				`The annotation unpend.dev/mute="maybe" on Deployment/web is ignored: it must be "true" or "false".`,
				`The annotation unpend.dev/pending-for="30" on Deployment/web is ignored: it must be a duration with its unit, such as 90s, 15m or 1d.`,
			}
			tl.equal(tl.decision.BadAnnotations.Sentences(), want)
			tl.equal([]string(tl.last().Diagnosis.Notes), want)
		},
		"gated pods are quiet, and their wait starts when the gate opens": func(tl *timeline) {
			tl.blame(event.CauseGated)
			tl.deploy(1)
			tl.expect("1h", "0s classified")
			tl.quiet(incident.ReasonGated)
			tl.blame(event.CauseResource)
			tl.expect("10s", "1h0m0s classified gated to resource")
			tl.expect("1h", "1h1m0s opened")
		},
		"placeholders are quiet, unless mute is false": func(tl *timeline) {
			tl.adjust = func(d *event.Diagnosis) { d.Priority, d.PriorityClass = -1, "overprovisioning" }
			tl.deploy(1)
			tl.expect("1h", "0s classified")
			tl.quiet(incident.ReasonPlaceholder)
			tl.config.Noise.Overrides = []config.Override{{Match: config.Match{PriorityClasses: []string{"over*"}}, Mute: new(false)}}
			tl.expect("1m", "1h0m0s opened")
		},
		"what is still stuck when a mute ends alerts then": func(tl *timeline) {
			until := config.Deadline(zero.Add(47 * time.Minute).Format(time.RFC3339))
			tl.config.Noise.Overrides = []config.Override{{Match: config.Match{Kinds: []string{"Deployment"}}, Mute: new(true), Until: until}}
			tl.deploy(1)
			tl.expect("2h", "0s classified", "47m0s opened")
		},
		"gated pods alert where mute is false": func(tl *timeline) {
			tl.config.Noise.Overrides = []config.Override{{Match: config.Match{Causes: []string{"gated"}}, Mute: new(false)}}
			tl.blame(event.CauseGated)
			tl.open(1)
		},
		"a node that is coming is waited for, up to the grace": func(tl *timeline) {
			tl.adjust = autoscaler(true)
			tl.deploy(1)
			tl.expect("9m", "0s classified")
			tl.quiet(incident.ReasonAutoscaler)
			tl.expect("1h", "10m0s opened")
		},
		"an autoscaler that gives up ends the wait": func(tl *timeline) {
			tl.adjust = autoscaler(true)
			tl.deploy(1)
			tl.expect("3m", "0s classified")
			tl.adjust = autoscaler(false)
			tl.expect("1m", "3m0s opened")
			tl.equal(tl.last().Diagnosis.Autoscaler, &event.Autoscaler{Name: "Karpenter"})
		},
		"a node that is overdue ends the wait, though nothing else has changed": func(tl *timeline) {
			due := tl.Now().Add(4 * time.Minute)
			tl.adjust = func(d *event.Diagnosis) {
				d.Autoscaler = &event.Autoscaler{Name: "Karpenter", NodeComing: tl.Now().Before(due), ExpectedBy: due}
			}
			tl.deploy(1)
			tl.expect("1h", "0s classified", "4m0s opened")
		},
		"a failing pool's next try is no news": func(tl *timeline) {
			tl.blame(event.CausePoolUnhealthy)
			tl.open(1)
			tl.adjust = autoscaler(true)
			tl.expect("20m")
		},
		"preemption is waited for": func(tl *timeline) {
			tl.adjust = func(d *event.Diagnosis) { d.Preempting = true }
			tl.deploy(1)
			tl.expect("9m", "0s classified")
			tl.quiet(incident.ReasonPreemption)
			tl.expect("1h", "10m0s opened")
		},
		"pods that fit keep their cause, and give the scheduler five minutes": func(tl *timeline) {
			tl.deploy(1)
			tl.expect("30s", "0s classified")
			tl.adjust = func(d *event.Diagnosis) { d.FitsNow, d.Cause = true, event.CauseOther }
			tl.expect("4m")
			tl.quiet(incident.ReasonFitsNow)
			tl.expect("1h", "5m30s classified taint to other", "5m30s opened")
		},
	})
}

func fixIs(fingerprint, title string) func(*event.Diagnosis) {
	return func(d *event.Diagnosis) { d.Fixes[0].Fingerprint, d.Fixes[0].Title = fingerprint, title }
}

// hugeFixIs gives a fix whose commands are too long for the record, which then has it as not verified.
func hugeFixIs(fingerprint string) func(*event.Diagnosis) {
	return func(d *event.Diagnosis) {
		d.Fixes[0].Fingerprint, d.Fixes[0].Commands = fingerprint, []string{strings.Repeat("x", event.MaxBytes)}
	}
}

// openWithFirstRelease leaves a record as that release wrote it: Situation covers the fixes' titles, and Fixes is empty.
func openWithFirstRelease(tl *timeline, adjust func(*event.Diagnosis)) {
	tl.adjust = adjust
	tl.open(1)
	tl.record.Memory.Told.Fixes = ""
	tl.record.Memory.Told.Situation = "a digest of titles"
	tl.stored, _ = json.Marshal(tl.record)
}

func TestUpdates(t *testing.T) {
	lower := func(to int) func(*event.Diagnosis) {
		return func(d *event.Diagnosis) {
			d.Summary = fmt.Sprintf("%dm is free", to)
			d.Fixes[0].Title = fmt.Sprintf("Lower the request to %dm", to)
			d.Fixes[0].Commands = []string{d.Fixes[0].Title}
		}
	}
	play(t, map[string]func(*timeline){
		"a new cause is classified at once, and told once it has lasted": func(tl *timeline) {
			tl.open(1)
			tl.blame(event.CauseResource)
			tl.expect("1m", "2m0s classified taint to resource", "2m5s updated taint to resource")
		},
		"a cause that comes and goes is not told": func(tl *timeline) {
			tl.blame(event.CauseCordon)
			tl.open(1)
			tl.blame(event.CauseResource)
			tl.expect("2s", "2m0s classified cordon to resource")
			tl.blame(event.CauseCordon)
			tl.expect("1m", "2m2s classified resource to cordon")
		},
		"some pods Ready and some stuck is still open, with counts": func(tl *timeline) {
			tl.open(3)
			tl.start(tl.pods[:2]...)
			tl.expect("1h", "2m5s updated")
			tl.equal(tl.last().Incident.Pods, event.PodCounts{Wanted: 3, Ready: 2, Stuck: 1})
		},
		"a fix that is no longer verified is an update": func(tl *timeline) {
			tl.open(1)
			tl.adjust = func(d *event.Diagnosis) { d.Fixes[0].Verified = false }
			tl.expect("1m", "2m5s updated")
		},
		"another kind of fix is an update, and another wording is not": func(tl *timeline) {
			tl.adjust = fixIs("tolerate", "Tolerate the taint")
			tl.open(1)
			tl.adjust = fixIs("tolerate", "Add a toleration")
			tl.expect("1h")
			tl.adjust = fixIs("untaint", "Add a toleration")
			tl.expect("1m", "1h2m5s updated")
		},
		"an upgrade is no update, and a later change of fix still is": func(tl *timeline) {
			openWithFirstRelease(tl, fixIs("", "Tolerate the taint"))
			tl.adjust = fixIs("tolerate", "Add a toleration")
			tl.expect("1h")
			tl.adjust = fixIs("untaint", "Remove the taint")
			tl.expect("1m", "1h2m5s updated")
		},
		"an upgrade is no update for a shortened record either": func(tl *timeline) {
			openWithFirstRelease(tl, hugeFixIs(""))
			tl.adjust = hugeFixIs("tolerate")
			tl.expect("1h")
		},
		"an obstacle that changed during an upgrade is an update": func(tl *timeline) {
			openWithFirstRelease(tl, fixIs("", "Tolerate the taint"))
			tl.adjust = func(d *event.Diagnosis) { d.GroupKey, d.Fixes[0].Fingerprint = "taint/another", "tolerate" }
			tl.expect("1m", "2m5s updated")
		},
		"new pod names and free capacity cost neither an event nor a write": func(tl *timeline) {
			tl.open(1)
			writes, pod := tl.writes, tl.pods[0]
			for free := range 60 {
				tl.adjust = func(d *event.Diagnosis) { d.Summary = fmt.Sprintf("%dm is free", free) }
				tl.Delete(pod)
				pod = tl.spawn(tl.Refused())
				tl.expect("1m")
			}
			tl.equal(tl.writes, writes)
		},
		"a command whose numbers moved is brought up to date slowly": func(tl *timeline) {
			tl.adjust = lower(800)
			tl.open(1)
			for to := range 8 {
				tl.adjust = lower(700 + to)
				tl.expect("1m")
			}
			tl.expect("1h", "11m0s updated")
			tl.equal(tl.last().Diagnosis.Fixes[0].Title, "Lower the request to 707m")
		},
	})
}

func TestCountsThatChangeQuicklyAreCoalesced(t *testing.T) {
	tl := newTimeline(t)
	tl.open(1)
	for range 40 {
		tl.spawn(tl.Refused())
		tl.expect("100ms")
	}
	tl.expect("1h", "2m5s updated")
	tl.equal(tl.last().Incident.Pods.Stuck, 41)
}

func TestRoutingOverlaysNamespaceWorkloadAndPod(t *testing.T) {
	tl := newTimeline(t)
	tl.Put(tl.namespace, objects.Label("team", "platform"), objects.Label("env", "prod"),
		objects.Annotation("unpend.dev/slack-channel", "#platform"), objects.Annotation("unpend.dev/slack-mention", "S1"))
	tl.deploy(0, objects.Label("team", "shop"), objects.Label("app", "store"),
		objects.Annotation("unpend.dev/slack-channel", "#shop"), objects.PodAnnotation("unpend.dev/slack-channel", " #web\n"))
	want := event.Routing{Labels: map[string]string{"team": "shop", "env": "prod", "app": "web"}, Channel: "#web",
		Mention: "S1"}
	tl.equal(incident.Routing(tl.View, tl.key), want)

	tl.spawn(tl.Refused(), objects.Annotation("unpend.dev/slack-channel", "#pod"))
	want.Channel, want.Labels["pod-template-hash"] = "#pod", "v1"
	tl.equal(incident.Routing(tl.View, tl.key), want)
}
