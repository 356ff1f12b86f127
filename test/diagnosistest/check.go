package diagnosistest

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Case is checked for what it is about. Its whole diagnosis is also kept as a golden file, for reading.
type Case struct {
	Name  string
	Build func(*Scenario)
	Cause event.Cause
	// Verified holds the titles of the verified fixes, in order, and Workarounds those of the verified workarounds.
	Verified, Workarounds []string
	// First is the title of the first fix. It is for a case where that is not verified.
	First string
	// Change is the summary of the change that is named, and empty for none.
	Change string
	// Says must all be in the diagnosis, and Never must not.
	Says, Never []string
}

// Check runs each case.
func Check(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			s := NewScenario()
			c.Build(s)
			got := s.Diagnose(t)
			if got.Cause != c.Cause || len(got.Fixes) == 0 {
				t.Errorf("cause %q, %d fixes; want the cause %q and a fix", got.Cause, len(got.Fixes), c.Cause)
			}
			checkAdvice(t, got, c)
			if again := s.Diagnose(t); !cmp.Equal(got, again) {
				t.Errorf("the same cluster gave another diagnosis:\n%s", cmp.Diff(got, again))
			}
			checkSmallerBudgets(t, s, got)
			checkFacts(t, got)
			checkWords(t, got, c)
		})
	}
}

func checkAdvice(t *testing.T, got event.Diagnosis, c Case) {
	t.Helper()
	if diff := cmp.Diff(c.Verified, verifiedTitles(got.Fixes)); diff != "" {
		t.Errorf("verified fixes (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(c.Workarounds, verifiedTitles(got.Workarounds)); diff != "" {
		t.Errorf("verified workarounds (-want +got):\n%s", diff)
	}
	if c.First != "" && got.Fixes[0].Title != c.First {
		t.Errorf("the first fix is %q, want %q", got.Fixes[0].Title, c.First)
	}
	if change := ptr.Deref(got.Change, event.Change{}).Summary; change != c.Change {
		t.Errorf("the change is %q, want %q", change, c.Change)
	}
}

func verifiedTitles(fixes []event.Fix) (titles []string) {
	for _, fix := range fixes {
		if fix.Verified {
			titles = append(titles, fix.Title)
		}
	}
	return titles
}

func checkWords(t *testing.T, got event.Diagnosis, c Case) {
	t.Helper()
	encoded, err := json.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	for _, words := range c.Says {
		if !strings.Contains(string(encoded), words) {
			t.Errorf("the diagnosis does not say %q", words)
		}
	}
	for _, words := range c.Never {
		if strings.Contains(string(encoded), words) {
			t.Errorf("the diagnosis says %q", words)
		}
	}
	for _, list := range [][]event.Fix{got.Fixes, got.Workarounds} {
		for i := range list {
			// Neither is for reading. The differential test applies the patches.
			list[i].Patches, list[i].Fingerprint = nil, ""
		}
	}
	text, err := yaml.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	text = regexp.MustCompile(`(?m)^ *\w+: (\[\]|"")\n`).ReplaceAll(text, nil)
	path := filepath.Join(goldenDir(t), regexp.MustCompile(`\W+`).ReplaceAllString(strings.ToLower(c.Name), "-")+".yaml")
	Golden(t, path, string(text))
}

// Golden compares text with a file, which the flag -update writes first.
func Golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s: %v; after reading the change, run with -update (-want +got):\n%s", path, err, diff)
	}
}

// goldenDir gives classifier/testdata to the tests of that package and of those directly below it.
func goldenDir(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	if filepath.Base(dir) != "classifier" {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "testdata")
}

// checkFacts checks what programs rely on in every diagnosis.
func checkFacts(t *testing.T, got event.Diagnosis) {
	t.Helper()
	if got.Severity == "" {
		t.Error("there is no severity")
	}
	for _, fix := range slices.Concat(got.Fixes, got.Workarounds) {
		if fix.Fingerprint == "" || fix.Impact == "" || len(fix.Actions) == 0 || slices.Contains(fix.Actions, "") {
			t.Errorf("%q lacks its fingerprint, its impact or its actions", fix.Title)
		}
	}
	for _, fix := range got.Fixes {
		if slices.Contains(fix.Actions, event.ActionUntaint) || slices.Contains(fix.Actions, event.ActionDropSelector) {
			t.Errorf("%q is no more than a workaround", fix.Title)
		}
	}
	for _, workaround := range got.Workarounds {
		if workaround.Warning == "" {
			t.Errorf("%q does not say what it gives up", workaround.Title)
		}
	}
}

// OutOfSteps is in every diagnosis that exhausted its budget.
const OutOfSteps = "limit of 100 million steps"

// checkSmallerBudgets stops a diagnosis at many points of its work. It must be the whole one, or say that it is not,
// and verify no fix that the whole one does not.
func checkSmallerBudgets(t *testing.T, s *Scenario, whole event.Diagnosis) {
	t.Helper()
	defer func() { s.Options.Budget = fit.Budget{} }()
	for steps := 0; steps < 1_000_000; steps += 1 + steps/8 {
		s.Options.Budget = fit.Budget{}
		s.Options.Budget.Spend(fit.MaxSteps - steps)
		got := s.Diagnose(t)
		if !strings.Contains(strings.Join(got.Unchecked, ""), OutOfSteps) {
			if diff := cmp.Diff(whole, got); diff != "" {
				t.Errorf("with %d steps, the diagnosis differs and does not say why:\n%s", steps, diff)
			}
			return
		}
		if got.Cause == "" || got.Summary == "" || len(got.Fixes) == 0 {
			t.Fatalf("with %d steps, the diagnosis is not whole: %+v", steps, got)
		}
		for _, fix := range slices.Concat(got.Fixes, got.Workarounds) {
			if fix.Verified && !slices.ContainsFunc(slices.Concat(whole.Fixes, whole.Workarounds),
				func(f event.Fix) bool { return f.Verified && f.Title == fix.Title }) {
				t.Fatalf("with %d steps, %q is verified", steps, fix.Title)
			}
		}
	}
}
