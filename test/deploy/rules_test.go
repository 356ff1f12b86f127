package deploy

import (
	"os"
	"regexp"
	"strings"
	"testing"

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

func TestTheDaemonServesEveryMetricOfOursThatTheRulesName(t *testing.T) {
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
	for _, name := range series {
		must(t, lab.Until(t.Context(), name, func() bool {
			_, page, _ := r.Get(t.Context(), "/metrics")
			return strings.Contains(page, "\n"+name+" ") || strings.Contains(page, "\n"+name+"{")
		}))
	}
}
