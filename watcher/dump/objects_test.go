package dump

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	podJSON  = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`
	nodeJSON = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"n1"}}`
	podYAML  = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
	listYAML = `apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      script: |
        - not an item
        ---
        kind: Node
    name: a
- apiVersion: v1
  kind: Node
  metadata:
    name: n1
kind: List
metadata:
  resourceVersion: ""
`
)

func from(text io.Reader) Opener {
	return func(string) (io.ReadCloser, error) { return io.NopCloser(text), nil }
}

// read gives each object as Kind/name@line, or as Kind@line if it is of an unknown kind.
func read(t testing.TB, open Opener, paths ...string) (string, error) {
	var found []string
	for object, err := range Objects(t.Context(), paths, open) {
		if err != nil {
			return "", err
		}
		name := object.Kind
		if meta, typed := object.Typed.(metav1.Object); typed {
			name += "/" + meta.GetName()
		}
		found = append(found, fmt.Sprintf("%s@%d", name, object.Position.Line))
	}
	return strings.Join(found, " "), nil
}

var goodFiles = []struct{ name, text, want string }{
	{"a YAML List", listYAML, "Pod/a@3 Node/n1@12"},
	{"CRLF", strings.ReplaceAll(listYAML, "\n", "\r\n"), "Pod/a@3 Node/n1@12"},
	{"CR", strings.ReplaceAll(listYAML, "\n", "\r"), "Pod/a@3 Node/n1@12"},
	{"no final line break", strings.TrimSpace(podYAML), "Pod/a@1"},
	{"a List that was pasted with indentation", "  " + strings.ReplaceAll(listYAML, "\n", "\n  "), "Pod/a@3 Node/n1@12"},
	{"Lists appended with no separator", listYAML + listYAML + podYAML, "Pod/a@3 Node/n1@12 Pod/a@21 Node/n1@30 Pod/a@37"},
	{"files with byte order marks joined", podYAML + "\ufeff" + podYAML, "Pod/a@1 Pod/a@5"},
	{"several documents, some empty",
		"---\n# Source: x\n---\n" + podYAML + "...\n--- # two\n" + podYAML + "---\nnull\n", "Pod/a@4 Pod/a@10"},
	{"indented items with comments", "kind: List\napiVersion: v1\nitems:\n\n  # one\n  - " + podJSON + "\n# two\n  - " + nodeJSON, "Pod/a@6 Node/n1@8"},
	{"an empty List", "apiVersion: v1\nitems: []\nkind: List\n", ""},
	{"a bare sequence", "- " + podJSON + "\n- " + nodeJSON, "Pod/a@1 Node/n1@2"},
	{"flow style", "---\n{\n  apiVersion: \"v1\",\n  items: [{\n    kind: \"Pod\", metadata: {name: \"a\"},\n  }],\n  kind: \"List\",\n}\n", "Pod/a@2"},
	{"anchors between items", "items:\n- kind: Pod\n  metadata: &id001\n    name: a\n- kind: Node\n  metadata: *id001\nkind: List\n", "Pod/a@2 Node/a@5"},
	{"an anchor before the items", "kind: List\nshared: &m {name: a}\nitems:\n- kind: Pod\n  metadata: *m\n", "Pod/a@4"},
	{"an anchor before items that are no objects", "size: &s 1\nitems:\n- *s\nkind: Basket\n", "Basket@1"},
	{"Lists with anchors appended, with their items first", strings.Repeat("items:\n- &p "+podJSON+"\nkind: List\n", 2),
		"Pod/a@2 Pod/a@5"},
	{"a List appended to a bare sequence", "- &n " + nodeJSON + "\n- *n\n" + listYAML, "Node/n1@1 Node/n1@2 Pod/a@5 Node/n1@14"},
	{"an object appended to a bare sequence", "- " + nodeJSON + "\n" + podYAML, "Node/n1@1 Pod/a@2"},
	{"an alias after the items", "items:\n- &k {kind: Pod, metadata: {name: a}}\nkind: List\nlast: *k\n", "Pod/a@2"},
	{"a merge of a whole item", "- " + podJSON + "\n- &n " + nodeJSON + "\n# c\n- <<: *n\n  metadata: {name: n2}\n",
		"Pod/a@1 Node/n1@2 Node/n2@4"},
	{"a typed YAML list that names its kind last", "apiVersion: v1\nitems:\n- metadata:\n    name: a\nkind: PodList\n", "Pod/a@3"},
	{"a JSON List", "{\n \"apiVersion\": \"v1\",\n \"items\": [\n" + podJSON + ",\n" + nodeJSON + "\n],\n\"kind\": \"List\"\n}", "Pod/a@4 Node/n1@5"},
	{"a typed JSON list", `{"kind":"NodeList","apiVersion":"v1","items":[{"metadata":{"name":"n\"]}"}}]}`, `Node/n"]}@1`},
	{"a typed JSON list with sorted keys", `{"apiVersion":"v1","items":[{"metadata":{"name":"a"}}],"kind":"PodList"}`, "Pod/a@1"},
	{"commas that deleting the last item left", "{\"items\":[\n" + podJSON + ",\n],\n\"kind\":\"List\",}", "Pod/a@2"},
	{"blank lines in JSON", "{\"n\": 1\n\n,\"items\":[{\n\n" + podJSON[1:] + ",\n\n" + nodeJSON + "]}", "Pod/a@3 Node/n1@7"},
	{"null items", `{"kind":"PodList","apiVersion":"v1","items":null}`, ""},
	{"concatenated JSON", podJSON + nodeJSON + "\n" + podJSON, "Pod/a@1 Node/n1@1 Pod/a@2"},
	{"a comment before JSON", "// saved today\n" + podJSON, "Pod/a@2"},
	{"a bare array", "[\n" + podJSON + "]", "Pod/a@2"},
	{"JSON after YAML", podYAML + nodeJSON, "Pod/a@1 Node/n1@5"},
	{"a List in a List", `{"kind":"List","items":[{"kind":"List","items":[` + podJSON + `]}]}`, "Pod/a@1"},
	{"the logs of cluster-info dump", podJSON + "\n" + logStart + "a ====\n{\"kind\": \nlast" + logEnd + "a ====\n" + nodeJSON, "Pod/a@1 Node/n1@5"},
	{"a copy from a ticket", "```yaml\n$ kubectl get pod a -o yaml\nWarning: old\n" + podYAML + "```\n", "Pod/a@4"},
	{"an unknown kind", "apiVersion: x.dev/v1\nkind: Basket\nitems:\n- apple\n", "Basket@1"},
	{"an unknown kind with items before its kind", "apiVersion: x.dev/v1\nitems:\n- a: b\nkind: BasketList\n", "Basket@3"},
	{"a custom kind with a known name", "apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nspec: 3\n", "Job@1"},
	{"what helm template prints for a registry", "Pulled: charts.example.com/web:1\nDigest: sha256:0a\n---\n" + podYAML, "Pod/a@4"},
	{"a no-break space in a value", podYAML + "note: |\n  \u00a0text: 1\n", "Pod/a@1"},
	{"newer fields", podYAML + "spec:\n  warpDrive: true\n", "Pod/a@1"},
	{"an old API version", "apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: {name: d}\n", "Deployment/d@1"},
	{"all the pages of a list", `{"kind":"PodList","metadata":{"continue":"x"},"items":[]}{"kind":"PodList","items":[]}`, ""},
}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	for _, test := range goodFiles {
		t.Run(test.name, func(t *testing.T) {
			for _, text := range []io.Reader{strings.NewReader(test.text), iotest.OneByteReader(strings.NewReader(test.text))} {
				if got, err := read(t, from(text), "f"); err != nil || got != test.want {
					t.Errorf("got %q, %v; want %q", got, err, test.want)
				}
			}
		})
	}
}

var badFiles = []struct{ name, text, want string }{
	{"kubectl describe", "Name:         web\nNamespace:    shop\n",
		"f:1: this is what kubectl prints for people, which `unpend parse` reads"},
	{"a table", "NAME   READY   STATUS\nweb    0/1     Pending\n", "`unpend parse`"},
	{"prose", "hello: there: you\n", "f:1: this is no Kubernetes object"},
	{"binary data", "\x7fELF\x02\x00\x00", "f:1: this is no Kubernetes object"},
	{"gzip", "\x1f\x8b\x08\x00\x00", "unpack it with `gunzip f`"},
	{"zip", "PK\x03\x04\x14\x00", "`unzip f`"},
	{"tar", "dump.json" + strings.Repeat("\x00", 248) + "ustar\x0000", "`tar -xf f`"},
	{"a release of Helm's", "NAME: web\nLAST DEPLOYED: today\n", "f:1: this is what Helm prints about a release"},
	{"a tab", podYAML + "spec:\n\tnodeName: a\n", `the line "\tnodeName: a" is indented with a tab`},
	{"a no-break space after a colon", "apiVersion:\u00a0v1\nkind:\u00a0Pod\n", "f:1: the line \"apiVersion:\\u00a0v1\" has a no-break space"},
	{"a no-break space that hides a key", podYAML + "spec:\n  \u00a0nodeSelector: {a: b}\n", "has a no-break space"},
	{"a template's action", podYAML + "spec:\n  priority: {{ .Values.priority }}\n", `the line "priority: {{ .Values.priority }}" has a {{ }}`},
	{"one in quotes", podYAML + "spec:\n  overhead:\n    cpu: \"{{ cpu }}\"\n", "has a {{ }}"},
	{"braces in a script are not to blame", podYAML + "note: |\n  {{ x }}\n  \ty\nspec:\n  priority: high\n", `spec.priority must be a whole number in range, but is of type string: "high"`},
	{"an everyday unit", podYAML + "spec:\n  overhead: {memory: 512MB}\n", `spec.overhead.memory is "512MB", which is no quantity: write 512Mi`},
	{"kubectl's own error", listYAML + "Error from server (Forbidden): nodes is forbidden\n", "f:19: kubectl failed"},
	{"no kind", "apiVersion: v1\nmetadata: {name: a}\n", "f:1: the object has no kind"},
	{"a mistyped kind", "apiVersion: v1\nkind: node\n", `f:1: there is no kind "node" in "v1"; write kind: Node`},
	{"a mistyped apiVersion", "apiVersion: app/v1\nkind: Deployment\n", "write kind: Deployment and apiVersion: apps/v1"},
	{"an item with no kind", `{"apiVersion":"v1","kind":"List","items":[{}]}`, "f:1 (item 1): the item has no kind"},
	{"broken YAML in an item", strings.Replace(listYAML, "name: n1", "name: n1: x", 1),
		"f:15 (item 2): not valid YAML: mapping values"},
	{"broken YAML after an anchor", "- &a " + podJSON + "\n- *a\n- a: b: c\n", "f:3: not valid YAML: mapping values"},
	{"items again after an anchor", "items:\n- &a " + podJSON + "\nitems: []\nkind: List\n", "f:1: the list has `items` twice"},
	{"broken JSON in an item", "{\"items\":[\n" + podJSON + ",\n{\n  \"a\": 1\n  \"b\": 2}]}", "f:5 (item 2): not valid JSON"},
	{"a line break in a string", "{\"items\":[\n{\"a\": \"b\n\"}]}", "f:2 (item 1): not valid JSON"},
	{"a missing comma", "{\"items\":[\n" + podJSON + "\n" + podJSON + "]}", `f:3: not valid JSON: expected ','`},
	{"a value of the wrong type", podYAML + "spec:\n  nodeSelector: {gpu: true}\n",
		`f:1: Pod "a" is not valid: spec.nodeSelector must be a string`},
	{"a bad quantity", podYAML + "spec:\n  overhead: {cpu: lots}\n", `Pod "a" is not valid: spec.overhead.cpu is "lots", which is no quantity`},
	{"one page of a list", `{"kind":"PodList","metadata":{"continue":"x"},"items":[]}`, "one page of a longer list"},
	{"a log that does not end", podJSON + "\n" + logStart + "a ====\nline\n", "f:2: this log does not end"},
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for _, test := range badFiles {
		t.Run(test.name, func(t *testing.T) {
			if _, err := read(t, from(strings.NewReader(test.text)), "f"); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v; want %q", err, test.want)
			}
		})
	}
}

func TestAListThatIsCutAnywhereBeforeItsLastItemEndsIsRefused(t *testing.T) {
	listJSON := `{"kind":"List","apiVersion":"v1","items":[` + podJSON + "," + nodeJSON + "]}"
	for _, text := range []string{listYAML[:strings.Index(listYAML, "kind: List")+1], listJSON} {
		for length := 1; length < len(text); length++ {
			if got, err := read(t, from(strings.NewReader(text[:length])), "f"); err == nil {
				t.Errorf("%q was read as %q", text[:length], got)
			}
		}
	}
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	broken := errors.New("the disk failed")
	if _, err := read(t, from(io.MultiReader(strings.NewReader(podYAML), iotest.ErrReader(broken))), "f"); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(to []byte) (int, error) {
	n := copy(to, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAnObjectOverTheLimitIsRefusedWithoutReadingOn(t *testing.T) {
	for start, repeated := range map[string]string{
		"": "x", podYAML: "  key: " + strings.Repeat("v", 99) + "\n", "items:\n- a: b": "b", `{"items":[{"a":"`: "x",
		`{"a":[`: "1,",
	} {
		text := io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(repeated, 4096)})
		if _, err := read(t, from(text), "f"); err == nil || !strings.Contains(err.Error(), "limit of 8 MiB") {
			t.Errorf("%q: got %v", start, err)
		}
	}
}

func TestItemsComeBeforeTheListEnds(t *testing.T) {
	for start, item := range map[string]string{
		"apiVersion: v1\nitems:\n": "- " + podJSON + "\n",
		`{"items":[`:               podJSON + ",",
	} {
		count := 0
		text := io.MultiReader(strings.NewReader(start), &endless{text: item})
		for _, err := range Objects(t.Context(), []string{"f"}, from(text)) {
			if err != nil {
				t.Fatal(err)
			}
			if count++; count == 100 {
				break
			}
		}
	}
}

func TestALongListThatNamesItsKindLastKeepsItsOrderAndNeedsNoTemporaryFile(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	text, want := "apiVersion: v1\nitems:\n", []string{}
	for i := range 6 {
		text += fmt.Sprintf("- metadata:\n    name: p%d\n    uid: %s\n", i, strings.Repeat("x", maxObjectSize/5))
		want = append(want, fmt.Sprintf("Pod/p%d@%d", i, 3+3*i))
	}
	got, err := read(t, from(strings.NewReader(text+"kind: PodList\n")), "f")
	if diff := cmp.Diff(strings.Join(want, " "), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAFolderIsReadWithoutItsOtherFiles(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"nodes.json": nodeJSON, "shop/pods.YAML": podYAML, "shop/a/logs.txt": "a log", "values.yaml": "replicas: 3\n",
		"chart/values.yaml": "port: &port 80\nitems:\n- port: *port\n",
		"patch.yaml":        "- op: add\n", ".git/x.yaml": "{", "._pods.yaml": "\x00",
	} {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(path) }
	if got, err := read(t, open, folder); err != nil || got != "Node/n1@1 Pod/a@1" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := read(t, open, filepath.Join(folder, "shop", "a")); err == nil || !strings.Contains(err.Error(), "has no .yaml") {
		t.Errorf("a folder with no dump: got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	for _, test := range append(goodFiles, badFiles...) {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Load(t.Context(), []string{"file"}, from(strings.NewReader(text))); err != nil &&
			!strings.Contains(err.Error(), "file") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
