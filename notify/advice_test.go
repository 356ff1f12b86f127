package notify

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
)

func addNodes() event.Fix {
	return event.Fix{
		Title: "Add 2 nodes", AppliedBy: event.RoleAdmin, Capacity: &event.Capacity{Nodes: 2, Like: "worker-1"},
	}
}

func workarounds() []event.Fix {
	return []event.Fix{
		{Title: "Halve the request", AppliedBy: event.RoleTeam, Verified: true, Warning: "It may be throttled.",
			Commands: []string{"kubectl halve"}},
		{Title: "Prefer the zone", AppliedBy: event.RoleTeam, Warning: "One zone may get all."},
	}
}

func TestAdviceInAlerts(t *testing.T) {
	argo := &event.Source{Manager: event.ManagerArgoCD, Name: "storefront"}
	const inGit = "To make it last, in Git:"
	const offered = "Workaround, with its price in Details: Halve the request"
	for name, c := range map[string]struct {
		edit func(*event.Diagnosis)
		want []string
	}{
		"what changed": {func(d *event.Diagnosis) {
			d.Change = &event.Change{Summary: "db-1 got a taint", At: time.Now(), By: "kubectl-taint"}
		}, []string{"What changed: db-1 got a taint · ", " · by kubectl-taint"}},
		"a change with no time or manager": {func(d *event.Diagnosis) { d.Change = &event.Change{Summary: "db-1 went"} },
			[]string{"What changed: db-1 went\n"}},
		"beside a fix to paste, workarounds are in Details": {func(d *event.Diagnosis) { d.Workarounds = workarounds() },
			[]string{"!Workaround", "!Halve"}},
		"beside an admin's fix, the best gets a line": {func(d *event.Diagnosis) {
			d.Fixes, d.Workarounds = []event.Fix{addNodes()}, workarounds()
		}, []string{"Fix for an admin, simulated: Add 2 nodes", offered, "!Prefer", "!kubectl halve"}},
		"so it does beside advice with nothing to paste": {func(d *event.Diagnosis) {
			d.Fixes, d.Workarounds = []event.Fix{{Title: "Wait", AppliedBy: event.RoleTeam}}, workarounds()[:1]
		}, []string{"Next step: Wait", offered, "!Fix"}},
		"a change to the workload belongs in Git": {func(d *event.Diagnosis) { d.Source = argo },
			[]string{inGit, message.Stopgap}},
		"a rollback is a stopgap too": {func(d *event.Diagnosis) {
			d.Source, d.Fixes[0].YAML, d.Fixes[0].Actions = argo, "", []event.Action{event.ActionRevert}
		}, []string{"!" + inGit, message.Stopgap}},
		"a change to a node does not": {func(d *event.Diagnosis) {
			d.Source = argo
			d.Fixes = []event.Fix{{AppliedBy: event.RoleAdmin, Commands: []string{"kubectl uncordon db-1"}}}
		}, []string{"kubectl uncordon", "!Git", "!stopgap"}},
		"nor does an operator's": {func(d *event.Diagnosis) { d.Source = &event.Source{Manager: event.ManagerOperator} },
			[]string{"!Git", "!stopgap"}},
	} {
		timeline(t, name, func(h *harness) {
			web := h.stuck("web")
			c.edit(&web.Diagnosis)
			web.open()
			h.pass(settled)
			h.wantText(h.only("platform").PlainText(), c.want...)
		})
	}
	timeline(t, "Details have each workaround's warning before its command", func(h *harness) {
		web := h.stuck("web")
		web.Diagnosis.Workarounds = workarounds()
		web.open()
		h.pass(settled)
		h.wantText(h.details(h.only("platform")), "It may be throttled.\n```\nkubectl halve", "Prefer the zone (advice, for your team)")
	})
	timeline(t, "a storm's fix belongs in Git too", func(h *harness) {
		for _, name := range strings.Split("abcdefghijkl", "") {
			member := h.stuck(name)
			member.Diagnosis.Source = argo
			member.open()
		}
		h.pass(time.Minute)
		h.wantText(h.only("platform").PlainText(), "12 workloads", inGit, message.Stopgap)
	})
	timeline(t, "the team's verified workaround does not stop the admins' copy", func(h *harness) {
		h.configure(func(c *config.Config) { c.Routes = []config.Route{{AdminChannel: "shop"}} })
		web := h.stuck("web")
		web.Diagnosis.Fixes, web.Diagnosis.Workarounds = []event.Fix{addNodes()}, workarounds()
		web.open()
		h.pass(settled)
		h.wantText(h.only("shop").PlainText(), "Add 2 nodes")
	})
}

func TestTrimDropsOnlyWhatNoMessageShows(t *testing.T) {
	files, err := filepath.Glob("../classifier/testdata/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no golden diagnoses: %v", err)
	}
	for _, file := range files {
		var data, untouched event.Data
		text, err := os.ReadFile(file)
		if err = errors.Join(err, yaml.Unmarshal(text, &data.Diagnosis), yaml.Unmarshal(text, &untouched.Diagnosis)); err != nil {
			t.Fatal(err)
		}
		trimmed := trim(data)
		if diff := cmp.Diff(message.Incident(data, message.Context{}).Whole(), message.Incident(*trimmed, message.Context{}).Whole()); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
		if len(trimmed.Diagnosis.Pods) > 0 || !cmp.Equal(data, untouched) {
			t.Errorf("%s kept its pods, or the event itself was changed", file)
		}
	}
}
