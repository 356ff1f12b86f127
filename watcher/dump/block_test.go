package dump

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

const kubectlStyle = `- apiVersion: v1
  metadata:
    annotations:
      applied: |
        {"a": "b"}

        # not a comment
      quoted: "true"
    managedFields:
    - fieldsV1:
        f:spec:
          .: {}
          k:{"name":"app"}: {}
  spec:
    args:
    - --port=80
    - 10.0.0.1
    - 0x1F
    - 1e3
    - yes
    cpu: 100m
    priority: 0
  status:
    message: '0/3 nodes are available: 3 node(s) didn''t match Pod''s
      node affinity.'
`

// sameAsLibrary reports whether the text was converted directly, and fails if that gave another result.
func sameAsLibrary(t rapid.TB, text []byte) bool {
	direct, done := convertBlock(text)
	if !done {
		return false
	}
	library, err := yaml.YAMLToJSON(text)
	if err != nil {
		t.Fatalf("%q gave %s, but the library says: %v", text, direct, err)
	}
	var values [2]any
	for i, converted := range [][]byte{library, direct} {
		decoder := json.NewDecoder(bytes.NewReader(converted))
		decoder.UseNumber()
		if err := decoder.Decode(&values[i]); err != nil {
			t.Fatalf("%q gave %s: %v", text, converted, err)
		}
	}
	if diff := cmp.Diff(values[0], values[1]); diff != "" {
		t.Fatalf("%q (-library +direct):\n%s", text, diff)
	}
	return true
}

func TestWhatKubectlPrintsIsConvertedDirectly(t *testing.T) {
	if !sameAsLibrary(t, []byte(kubectlStyle)) {
		t.Error("it was left to the library")
	}
}

func TestDirectConversionAgreesWithTheLibrary(t *testing.T) {
	leads := []string{"a: ", "b: ", "c: ", "- ", "- a: ", "", "on: ", "1: "}
	values := strings.Split(`,,,x,x y,x # z,1,007,1_0,1.5,1Gi,0b1,0o7,1e,2026-01-02,1:30,~,No,"q",'q',"a\n",'it,s',|,|+,>-,|2,[a,b],{},&x,&x y,*x,!!str 1,- x,é,#,? x`, ",")
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(" ", rapid.SampledFrom([]int{0, 0, 0, 2, 2, 1, 4}).Draw(t, "indent")) + strings.TrimSpace(
			rapid.SampledFrom(leads).Draw(t, "lead")+rapid.SampledFrom(values).Draw(t, "value")) + "\n"
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, lines := range rapid.SliceOfN(rapid.SliceOfN(line, 1, 4), 50, 50).Draw(t, "texts") {
			sameAsLibrary(t, []byte(strings.Join(lines, "")))
		}
	})
}

func FuzzConvertBlock(f *testing.F) {
	for _, seed := range []string{kubectlStyle, listYAML, "a: 1\nb:\n- c\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) { sameAsLibrary(t, text) })
}
