package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestThePageOfCausesShowsRealOutput(t *testing.T) { checkExamples(t, "../../docs/causes.md") }

func TestThePageOnAutoscalingShowsRealOutput(t *testing.T) {
	checkExamples(t, "../../docs/autoscaling.md")
}

func TestTheExamplesOfWhatifShowRealOutput(t *testing.T) {
	checkExamples(t, "../../docs/whatif.md")
	checkExamples(t, "../../README.md")
}

// checkExamples runs each one on a page. UPDATE_SCRIPTS=1 rewrites the page.
func checkExamples(t *testing.T, path string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```console\n\\$ unpend ([^\n]*)\n.*?```")
	afterFirstFix := regexp.MustCompile(`\n\n(?:  In the manifest:|  To undo:|Or: |Workaround: |Nodes, |In the way|Not checked|The scheduler says|Kubernetes says|For the causes)`)
	if !example.Match(page) {
		t.Fatal("the page has no examples")
	}
	fresh := example.ReplaceAllStringFunc(string(page), func(block string) string {
		arguments := example.FindStringSubmatch(block)[1]
		command := exec.CommandContext(t.Context(), "unpend", strings.Fields(arguments)...)
		command.Dir, command.Env = "../../docs/examples", []string{"COLUMNS=100"}
		output, err := command.CombinedOutput()
		// The status 1 is a finding.
		if err != nil && command.ProcessState.ExitCode() != 1 {
			t.Fatalf("unpend %s: %v\n%s", arguments, err, output)
		}
		return "```console\n$ unpend " + arguments + "\n" + strings.TrimSpace(afterFirstFix.Split(string(output), 2)[0]) + "\n```"
	})
	if os.Getenv("UPDATE_SCRIPTS") != "" {
		if err := os.WriteFile(path, []byte(fresh), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), fresh); diff != "" {
		t.Errorf("%s is out of date; run with UPDATE_SCRIPTS=1 (-page +output):\n%s", path, diff)
	}
}
