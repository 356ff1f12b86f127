package dump

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
)

func load(t testing.TB, texts ...string) Dump {
	t.Helper()
	files := map[string]string{}
	var paths []string
	for i, text := range texts {
		paths = append(paths, fmt.Sprint("file", i))
		files[paths[i]] = text
	}
	loaded, err := Load(t.Context(), paths, func(path string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(files[path])), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestCoverageFollowsFromWhatTheFilesHold(t *testing.T) {
	const (
		otherPod = `{"kind":"Pod","metadata":{"name":"a","namespace":"shop"}}`
		snapshot = `{"apiVersion":"unpend.dev/v1","kind":"Snapshot","complete":["Pod"]}`
		system   = `{"kind":"Pod","metadata":{"name":"dns","namespace":"kube-system"}}`
		claim    = `{"kind":"PersistentVolumeClaim","metadata":{"name":"data","namespace":"shop"}}`
		running  = `{"kind":"Deployment","metadata":{"name":"api","namespace":"books"},"status":{"readyReplicas":1}}`
		mounting = `{"kind":"Pod","metadata":{"name":"b","namespace":"shop"},"status":{"conditions":[{"type":"Ready","status":"True"}]},
			"spec":{"nodeName":"n1","volumes":[{"name":"v","persistentVolumeClaim":{"claimName":"other"}}]}}`
	)
	list := func(kind string, items ...string) string {
		return `{"apiVersion":"v1","kind":"` + kind + `","items":[` + strings.Join(items, ",") + "]}\n"
	}
	for _, test := range []struct {
		name  string
		files []string
		kind  string
		want  cluster.Coverage
	}{
		{"a kind that is there is complete", []string{podJSON, nodeJSON}, "Node", cluster.Complete},
		{"a kind with no object is unsure", []string{podJSON}, "Node", cluster.Unsure},
		{"pods of one namespace are unsure", []string{podJSON}, "Pod", cluster.Unsure},
		{"pods of two namespaces are complete", []string{podJSON, otherPod}, "Pod", cluster.Complete},
		{"so are not those of cluster-info dump", []string{list("PodList", system) + list("PodList", podJSON)}, "Pod", cluster.Unsure},
		{"unless it has a list for every namespace", []string{list("PodList", system) + list("PodList", podJSON) + list("PodList") + list("PodList")}, "Pod", cluster.Complete},
		{"one List that spans namespaces was made with -A", []string{list("List", system, podJSON)}, "Pod", cluster.Complete},
		{"a controller shows pods that are not there", []string{podJSON, otherPod, running}, "Pod", cluster.Unsure},
		{"claims of the one namespace with pods", []string{otherPod, claim}, "PersistentVolumeClaim", cluster.Complete},
		{"claims of one namespace among two", []string{podJSON, otherPod, claim}, "PersistentVolumeClaim", cluster.Unsure},
		{"a running pod shows a claim that is not there", []string{mounting, claim}, "PersistentVolumeClaim", cluster.Unsure},
		{"a snapshot lists as complete pods of one namespace", []string{podJSON + snapshot}, "Pod", cluster.Complete},
		{"what a snapshot does not list as complete is missing", []string{nodeJSON + snapshot}, "Node", cluster.Missing},
		{"another file supplies what a snapshot lacks", []string{nodeJSON, snapshot}, "Node", cluster.Complete},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := load(t, test.files...).View.Coverage[test.kind]; got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestTheVersionIsTheOldestKubeletsUnlessASnapshotSays(t *testing.T) {
	var nodes string
	for i, kubelet := range []string{"v1.31.2-eks-1234", "v1.29.0+k3s1", ""} {
		nodes += fmt.Sprintf(`{"kind":"Node","metadata":{"name":"n%d"},"status":{"nodeInfo":{"kubeletVersion":%q}}}`, i, kubelet)
	}
	if got := load(t, nodes).View.Minor; got != 29 {
		t.Errorf("got %d, want 29", got)
	}
	if got := load(t, nodes+`{"apiVersion":"unpend.dev/v1","kind":"Snapshot","serverMinor":32}`).View.Minor; got != 32 {
		t.Errorf("got %d, want 32", got)
	}
}

func TestLeasesDateADump(t *testing.T) {
	if got := load(t, podJSON).Taken; !got.IsZero() {
		t.Errorf("without a Lease: got %v", got)
	}
	lease := `{"kind":"Lease","metadata":{"name":"n1"},"spec":{"renewTime":"2026-01-02T03:04:05.000000Z"}}`
	if got := load(t, podJSON, lease).Taken; !got.Equal(time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)) {
		t.Errorf("with a Lease: got %v", got)
	}
}

func TestLoadRefusesWhatCannotBeACluster(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "found no pods, nodes or workloads in f",
		`{"apiVersion":"v1","kind":"Secret"}`: "found no pods, nodes or workloads in f",
		`{"apiVersion":"v1","kind":"Pod"}`:    "f:1: the Pod has no metadata.name",
	} {
		if _, err := Load(t.Context(), []string{"f"}, from(strings.NewReader(text))); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFolderOpensWhateverElseIsInIt(t *testing.T) {
	loadFolder := func(files map[string]string) (Dump, error) {
		folder := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return Load(t.Context(), []string{folder}, func(path string) (io.ReadCloser, error) { return os.Open(path) })
	}
	bundle := map[string]string{
		"pods.json": podJSON, "errors.json": `["forbidden"]`, "findings.json": `[{"name":"disk"}]`, "log.json": "{\"level\":1}\n{\"level\"",
		"analysis.json": `[{"kind":"Pod","name":"a","severity":1}]`, "notes.yaml": "a: b: c\n", "data.json": "\x1f\x8b\x08", "null.json": "null",
		"report.json": `{"metadata":{"by":"x"}}`, "chart.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Values.name }}\n",
	}
	node := `{"apiVersion":"v1","kind":"Node","metadata":{"name":"n1"}}`
	for file, want := range map[string]cluster.Coverage{"nodes.json": cluster.Unsure, "version.json": cluster.Complete} {
		if loaded, err := loadFolder(map[string]string{"n1.json": node, file: "Error from server (Forbidden)"}); err != nil || loaded.View.Coverage[cluster.KindNode] != want {
			t.Errorf("with an error in %s, the nodes are not %v: %v", file, want, err)
		}
	}
	loaded, err := loadFolder(bundle)
	if err != nil || len(slices.Collect(loaded.View.All(cluster.KindPod))) != 1 || len(loaded.PassedOver) == 0 {
		t.Fatalf("got the error %v, having passed over %v", err, loaded.PassedOver)
	}
	for name, text := range map[string]string{
		"nodes.json": `{"apiVersion":"v1","kind":"NodeList","items":[`, "more.json": `{"items":[` + podJSON + ",", "node.yaml": "apiVersion: v1\nkind: Node\nspec: a: b\n",
	} {
		broken := maps.Clone(bundle)
		broken[name] = text
		if _, err := loadFolder(broken); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s has objects and is broken, and gave the error %v", name, err)
		}
	}
}
