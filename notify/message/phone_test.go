package message_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

// onPhone wraps a message at 42 columns, as Slack does on a phone: prose between words, and code anywhere.
func onPhone(m message.Message) string {
	const columns = 42
	blocks := slices.Concat(message.Document{{Line: slices.Concat(message.Line{{Text: "[" + string(m.Tone) + "] "}}, m.Headline)}}, m.Blocks)
	var out strings.Builder
	for line := range strings.Lines(terminal.Screen{Width: columns}.Render(blocks)) {
		for part := range slices.Chunk([]rune(strings.TrimSuffix(line, "\n")), columns) {
			out.WriteString(string(part) + "\n")
		}
	}
	return out.String()
}

var audiences = map[string]message.Context{
	"the team":          {Mentions: []string{"S012AB3CD"}},
	"the admins":        {ForAdmins: true},
	"a team that waits": {WithAdmins: "#platform"},
	"one with much else": {
		Ack:     message.Ack{AcknowledgedBy: "U0ONCALL1", AcknowledgedAt: since, SnoozedBy: "U0ONCALL1", SnoozedUntil: since},
		Earlier: message.Earlier{EndedAt: since.Add(-time.Minute)}, Links: []message.Runbook{{Title: "Runbook", URL: "https://wiki.example"}},
	},
}

func TestAlertsOnAPhone(t *testing.T) {
	var got strings.Builder
	for _, c := range []struct{ diagnosis, audience string }{
		{"a-pool-at-zero-has-the-matching-taint", "the team"},
		{"a-helm-release-is-told-to-change-its-source", "the team"},
		{"a-selector-misspells-the-label-of-a-pool-at-zero", "the team"},
		{"a-release-that-raised-a-request-leads-with-its-revert", "the team"},
		{"a-missing-claim-is-named-with-its-likely-typo", "the team"},
		{"a-rollout-that-waits-for-its-own-port-makes-room", "the team"},
		{"a-quota-is-raised-for-every-replica-and-the-controller-woken", "the team"},
		{"a-cordon-is-named", "the admins"},
		{"a-device-never-appears", "the admins"},
		{"a-pool-has-reached-its-limit", "the admins"},
		{"a-pool-has-reached-its-limit", "a team that waits"},
		{"a-label-that-an-agent-adds-after-boot-gets-the-pod-no-new-node", "a team that waits"},
	} {
		alert := message.Incident(incidentOf(goldenDiagnosis(goldenDiagnoses+c.diagnosis+".yaml")), audiences[c.audience])
		fmt.Fprintf(&got, "-- %s, for %s --\n%s\n%s\n", c.diagnosis, c.audience, onPhone(alert.Brief), onPhone(alert.Details))
	}
	Golden(t, "testdata/phone.golden", got.String())
}

// prose gives what Slack shows outside code blocks.
func prose(t *testing.T, m message.Message) string {
	t.Helper()
	var text strings.Builder
	for i, part := range strings.Split(inSlack(t, m, false).PlainText(), "```") {
		if i%2 == 0 {
			text.WriteString(part)
		}
	}
	return strings.TrimSpace(text.String())
}

func wantToFit(t *testing.T, name string, m message.Message) {
	t.Helper()
	text := prose(t, m)
	first, _, _ := strings.Cut(strings.NewReplacer(":red_circle:", "o", ":large_orange_circle:", "o", ":large_blue_circle:", "o").Replace(text), "\n")
	if utf8.RuneCountInString(first) > 160 || utf8.RuneCountInString(text) > 600 {
		t.Errorf("%s has %d characters in its first line, and %d in all:\n%s", name, len(first), len(text), text)
	}
}

func TestEveryRealDiagnosisFitsAPhoneAndLosesNothing(t *testing.T) {
	files, err := filepath.Glob(goldenDiagnoses + "*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no golden diagnoses: %v", err)
	}
	var sizes []int
	for _, file := range files {
		data := incidentOf(goldenDiagnosis(file))
		fix := data.Diagnosis.Fixes[0]
		for audience, c := range audiences {
			name, alert := filepath.Base(file)+" for "+audience, message.Incident(data, c)
			wantToFit(t, name, alert.Brief)
			brief, details := onTerminal(t, alert.Brief), onTerminal(t, alert.Details)
			if c.WithAdmins != "" && fix.AppliedBy == event.RoleAdmin {
				if len(fix.Commands) > 0 && strings.Contains(brief+details, fix.Commands[0]) {
					t.Errorf("%s shows a command that only an admin can run", name)
				}
				continue
			}
			for _, command := range fix.Commands {
				first, _, _ := strings.Cut(command, "\n")
				warned := strings.Contains(brief, fix.Warning) || !strings.Contains(brief, first) && strings.Contains(details, fix.Warning)
				if !strings.Contains(brief+details, first) || !warned {
					t.Errorf("%s lacks its command, or the warning beside it:\n%s%s", name, brief, details)
				}
			}
			if d := data.Diagnosis; !strings.Contains(brief+details, d.Why) || !strings.Contains(brief+details, fix.Detail) {
				t.Errorf("%s has lost part of the diagnosis:\n%s%s", name, brief, details)
			}
		}
		sizes = append(sizes, utf8.RuneCountInString(prose(t, message.Incident(data, message.Context{}).Brief)))
	}
	slices.Sort(sizes)
	t.Logf("outside code blocks, the median of %d alerts has %d characters and the longest %d", len(sizes), sizes[len(sizes)/2], sizes[len(sizes)-1])
}

func TestTheLongestNamesAndTextsStillFitAPhone(t *testing.T) {
	data, _ := largest()
	kinds := everyKind(data, message.Context{}, 40)
	for _, name := range []string{"alert", "alert-again", "reply-new-cause", "reply-now-down", "reply-reminder", "storm", "storm-now-down"} {
		wantToFit(t, name, kinds[name])
	}
}

func TestACloudsHostNamesAreWholeOnlyInCommands(t *testing.T) {
	const node = "ip-10-42-1-101.eu-west-1.compute.internal"
	s := NewScenario()
	s.Add(Node(node, Cordoned()))
	s.Web()
	alert := message.Incident(incidentOf(s.Diagnose(t)), message.Context{})
	if text := prose(t, alert.Brief); strings.Contains(text, "compute.internal") || !strings.Contains(text, "ip-10-42-1-101 would fit") {
		t.Errorf("want the host alone in:\n%s", text)
	}
	if text := onTerminal(t, alert.Brief); !strings.Contains(text, "kubectl uncordon "+node+"\n") {
		t.Errorf("want the whole name in the command:\n%s", text)
	}
}

func TestATolerationKeepsItsMeaningOnOneLine(t *testing.T) {
	data, c := typical()
	data.Diagnosis.Fixes[0].YAML = `spec:
  tolerations:
  - {effect: NoSchedule, key: nvidia.com/gpu, operator: Equal, value: "true"}
  - {key: spot, value: "yes"}
  - {effect: NoExecute, key: maintenance, operator: Exists, tolerationSeconds: 0}
`
	want := `    tolerations:
    - {key: nvidia.com/gpu, value: "true", effect: NoSchedule}
    - {key: spot, value: "yes"}
    - {key: maintenance, operator: Exists, effect: NoExecute, tolerationSeconds: 0}
`
	if text := onTerminal(t, message.Incident(data, c).Brief); !strings.Contains(text, want) {
		t.Errorf("got:\n%s", text)
	}
}
