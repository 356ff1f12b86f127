package deploy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
)

const rulesFile = chart + "/prometheus-rules.yaml"

type ruleFile struct {
	Groups []struct {
		Rules []struct{ Alert, Expr string }
	}
}

func shippedRules(t *testing.T) (file ruleFile) {
	t.Helper()
	data, err := os.ReadFile(rulesFile)
	must(t, err)
	must(t, yaml.Unmarshal(data, &file))
	return file
}

func TestTheRulesFireWhenTheyShould(t *testing.T) {
	promtool := tool(t, "promtool")
	run(t, "", nil, promtool, "check", "rules", rulesFile)
	run(t, "testdata", nil, promtool, "test", "rules", "rules.yaml")

	cases, err := os.ReadFile("testdata/rules.yaml")
	must(t, err)
	for _, group := range shippedRules(t).Groups {
		for _, rule := range group.Rules {
			if !strings.Contains(string(cases), `alertname="`+rule.Alert+`"`) {
				t.Errorf("testdata/rules.yaml never sees %s fire", rule.Alert)
			}
		}
	}
}

func TestTheDaemonServesEveryMetricOfOursThatTheRulesAndTheDashboardName(t *testing.T) {
	l := sharedLab.Empty(t)
	r := rig.Start(t, rig.Options{Lab: l})
	stickWorkload(t, l)
	_, err := r.Events.Await(t.Context(), event.Opened, "shop", "web")
	must(t, err)

	series := []string{`unpend_oldest_stuck_seconds{namespace="shop"}`}
	for _, group := range shippedRules(t).Groups {
		for _, rule := range group.Rules {
			series = append(series, regexp.MustCompile(`unpend_\w+`).FindAllString(rule.Expr, -1)...)
		}
	}
	dashboard, err := os.ReadFile(chart + "/grafana-dashboard.json")
	must(t, err)
	for _, name := range append(series, regexp.MustCompile(`unpend_\w+`).FindAllString(string(dashboard), -1)...) {
		must(t, lab.Until(t.Context(), name, func() bool {
			_, page, _ := r.Get(t.Context(), "/metrics")
			return strings.Contains(page, "\n"+name+" ") || strings.Contains(page, "\n"+name+"{")
		}))
	}
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	shipped := decode[corev1.ConfigMap](t, render(t, "grafanaDashboard: {enabled: true}"), "ConfigMap/unpend-dashboard")
	must(t, json.Unmarshal([]byte(shipped.Data["unpend.json"]), &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: 'panel:%d:%d', expr: %q}\n", i, j, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))
		}
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	must(t, os.WriteFile(file, []byte(rules), 0o600))
	expectPhrases(t, run(t, "", nil, tool(t, "promtool"), "check", "rules", file), "12 rules found")
}
