package dump

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
	"github.com/unpend/unpend/watcher/kinds/kindstest"
)

// aliased is a pod with so many aliases to one value, on its sixth line.
func aliased(value string, aliases int) string {
	return podYAML + "s: &s " + value + "\nt: [" + strings.Repeat("*s,", aliases) + "]\n"
}

func anchorChain(links int) string {
	text := "items:\n- kind: Node\n  metadata: {name: n0, labels: &l0 {k: v}}\n"
	for i := 1; i < links; i++ {
		text += fmt.Sprintf("- kind: Node\n  metadata: {name: n%d, labels: &l%[1]d {<<: *l%d, k: v}}\n", i, i-1)
	}
	return text + "kind: List\n"
}

func nestedLists(depth int) string {
	return strings.Repeat(`{"kind":"List","items":[`, depth) + podJSON + strings.Repeat("]}", depth)
}

func withOverhead(quantity string) string {
	return `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"spec":{"overhead":{"cpu":` + quantity + "}}}"
}

func TestInputIsReadUpToEachLimitAndRefusedPastIt(t *testing.T) {
	const aliases, quantity = "YAML aliases expand to more than the limit", `f:1: Pod "a" is not valid: spec.overhead: the quantity`
	page, fifty := strings.Repeat("x", 4096), "["+strings.Repeat("a,", 49)+"]"
	documents := func(count int) string { return strings.Repeat(aliased(fifty, 50)+"---\n", count) }
	nested := func(depth int) string {
		return podYAML + "s: " + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "\n"
	}
	values := func(count int) string { return `{"kind":"Pod","a":[` + strings.Repeat("1,", count-6) + "1]}" }
	for _, test := range []struct{ name, within, past, want string }{
		{"aliased bytes", aliased(page, 2048), aliased(page, 2049), "f:6: " + aliases},
		{"aliased values, over all documents", documents(100), documents(101), "f:706: " + aliases},
		{"a chain of merges", anchorChain(100), anchorChain(600), "f:711: " + aliases},
		{
			"aliases within one value", podYAML + "t: [&s " + page + ", *s]\n",
			podYAML + "t: [&s " + page + strings.Repeat(", *s", 2049) + "]\n", "f:5: " + aliases,
		},
		{"an alias to itself", podYAML + "s: &s []\nt: *s\n", podYAML + "s: &s [*s]\n",
			"f:5: the YAML alias *s is inside its own anchor"},
		{"a tag directive", podYAML + "s: a %TAG b\n", "%TAG ! long\u0085--- {kind: Pod}\n", "f:1: a %TAG directive"},
		{"UTF-16 within UTF-8", "---\nkind: Pod\n", "---\n\xff\xfe[\x00&\x00a\x00 \x00]\x00 kind:",
			"f:2: not valid YAML: this is not UTF-8"},
		{"nested Lists", nestedLists(maxListDepth), nestedLists(maxListDepth + 1),
			"f:1 (item 1): Lists are nested deeper than the limit of 8"},
		{"nested values", nested(9_999), nested(10_001), "f:5: not valid YAML: exceeded max depth of 10000"},
		{"values in one object", values(100_000), values(100_001), `f:1: Pod "" is not valid: it is over the limit of 100000 keys`},
		{"a long kind", "kind: " + page[:maxTypeLength], "kind: " + page[:maxTypeLength+1],
			"f:1: its kind or apiVersion is over the limit"},
		{"an exponent", withOverhead(`"1e100"`), withOverhead(`"1e101"`), quantity + ` "1e101" is over the limit`},
		{"a negative exponent", withOverhead(`"1E-100"`), withOverhead(`"1E-100000000"`), quantity},
		{"an exponent in a number", withOverhead("1e+100"), withOverhead("\n 1e+100000000\n"), quantity},
		{"an exponent that wraps around", withOverhead(`"1Ei"`), withOverhead(`"1e4294967296"`), quantity},
		{"an exponent among spaces", withOverhead(`" 1e3 "`), withOverhead("\"\u2003.1e100000000 \""), quantity},
		{"a key that comes twice", withOverhead(`1,"cpu":1`), withOverhead(`"1e-100000000","\u0063pu":1`), quantity},
		{"a quantity after another fault", withOverhead("1"),
			withOverhead(`1},"containers":1,"overhead":{"cpu":"1e-100000000"`), quantity},
		{"digits", withOverhead(strings.Repeat("9", 100)), withOverhead(`"0.` + strings.Repeat("9", 97) + `Ki"`), quantity},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := read(t, from(strings.NewReader(test.within)), "f"); err != nil {
				t.Errorf("within the limit: %.300v", err)
			}
			if _, err := read(t, from(strings.NewReader(test.past)), "f"); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %.300v; want %q", err, test.want)
			}
		})
	}
}

func TestFilesShareTheLimitOnAliases(t *testing.T) {
	open := func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(aliased(strings.Repeat("x", 4096), 1025))), nil
	}
	if _, err := read(t, open, "one", "two"); err == nil || !strings.Contains(err.Error(), "two:6: YAML aliases") {
		t.Errorf("got %v", err)
	}
}

func TestAnAliasReachesAnotherItemOnlyInASmallList(t *testing.T) {
	list := func(padding int, last string) io.Reader {
		item := "- kind: Node\n  metadata: &m {name: a}\n  spec: *m #" + strings.Repeat("x", padding/2) + "\n"
		return strings.NewReader("items:\n" + item + item + last + "kind: List\n")
	}
	const aliasToOtherItem = "- {kind: Pod, metadata: *m}\n"
	for _, test := range []struct {
		name string
		text io.Reader
		want string
	}{
		{"small", list(maxObjectSize-200, aliasToOtherItem), "Node/a@2 Node/a@5 Pod/a@8"},
		{"large, with aliases within items", list(maxObjectSize, ""), "Node/a@2 Node/a@5"},
		{
			"large", list(maxObjectSize, aliasToOtherItem),
			"f:8 (item 3): not valid YAML: unknown anchor 'm' referenced; in a list over the limit of 8 MiB, an alias must",
		},
	} {
		got, err := read(t, from(test.text), "f")
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestIndentationDoesNotCountTowardsTheSizeOfAJSONItem(t *testing.T) {
	text := "[" + podJSON[:1] + "\n" + strings.Repeat(" ", maxObjectSize) + podJSON[1:] + "]"
	if _, err := read(t, from(strings.NewReader(`{"items":`+text+"}")), "f"); err != nil {
		t.Error(err)
	}
}

func TestNoAnchorIsOverlooked(t *testing.T) {
	parts := rapid.SampledFrom([]string{"&a", "&a ", "&", "a", `"a"`, ":", "?", "-", "---", ",", "[", "]", "{", "}",
		" ", "\t", "\n", "\u2028", "!t"})
	rapid.Check(t, func(t *rapid.T) {
		for _, texts := range rapid.SliceOfN(rapid.SliceOfN(parts, 1, 6), 200, 200).Draw(t, "texts") {
			var root yaml.Node
			text := []byte(strings.Join(texts, ""))
			if yaml.Unmarshal(text, &root) == nil && hasAnchor(&root) && !mayDefineAnchor(text) {
				t.Fatalf("%q has an anchor", text)
			}
		}
	})
}

func TestTextThatOnlyLooksLikeAQuantityIsKept(t *testing.T) {
	digits := strings.Repeat("7", 200)
	text := podYAML + "  labels: {commit: 1e100000, cpu: 1e100000}\n  annotations: {id: '" + digits + "'}\n" +
		"spec:\n  containers:\n  - env: [{name: COMMIT, value: 1e100000}]\n    resources: {requests: {cpu: 1e3}}\n"
	objects := 0
	for object, err := range Objects(t.Context(), []string{"f"}, from(strings.NewReader(text))) {
		if err != nil {
			t.Fatal(err)
		}
		objects++
		if decoded, _ := json.Marshal(object.Typed); strings.Count(string(decoded), `"1e100000"`) != 3 ||
			!strings.Contains(string(decoded), digits) {
			t.Errorf("got %s", decoded)
		}
	}
	if objects != 1 {
		t.Errorf("got %d objects", objects)
	}
}

func TestEveryQuantityOfEveryKindIsChecked(t *testing.T) {
	const harmless = `"123456Ki"`
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).
		SkipFieldsWithPattern(regexp.MustCompile("ManagedFields|^Data$|^Parameters$")).
		Funcs(
			func(q *resource.Quantity, _ randfill.Continue) { *q = resource.MustParse("123456Ki") },
			func(q *cluster.WrittenQuantity, _ randfill.Continue) { *q = harmless },
		)
	kindstest.AddWidgets(t)
	fields := 0
	for _, kind := range kinds.InFiles() {
		object := kind.New()
		filler.Fill(object)
		object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind())
		text, err := json.Marshal(object)
		if err != nil {
			t.Fatal(err)
		}
		parts := strings.Split(string(text), harmless)
		for i := 1; i < len(parts); i++ {
			fields++
			costly := strings.Join(parts[:i], harmless) + `"1e999"` + strings.Join(parts[i:], harmless)
			if _, err := read(t, from(strings.NewReader(costly)), "f"); err == nil ||
				!strings.Contains(err.Error(), `the quantity "1e999"`) {
				t.Errorf("quantity %d of a %s: got %v", i, kind.Name, err)
			}
		}
	}
	if fields < 100 {
		t.Errorf("only %d fields were tried", fields)
	}
}
