package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/watcher/dump"
)

// addOpaque is for an object of a kind that unpend does not read. It still counts for quotas, and may be a ServiceAccount.
func (m *Manifest) addOpaque(object dump.Object) {
	partial := &metav1.PartialObjectMetadata{}
	_ = json.Unmarshal(object.JSON, partial) // A field of the wrong type leaves the others filled in.
	partial.TypeMeta = object.TypeMeta
	m.objects = append(m.objects, written{partial, object.TypeMeta, object.Position})
	if hasContainers(object.JSON) {
		m.Unchecked = append(m.Unchecked, object.Kind+"/"+partial.Name+" is a custom resource, whose pods only its own controller can foresee.")
	}
}

// hasContainers looks for a list of that name at any depth. In valid JSON, a quote inside a string has a backslash before it.
var hasContainers = regexp.MustCompile(`[{,]\s*"containers"\s*:\s*\[\s*\{`).Match

// clusterScoped goes by the name, as only the API server knows. A wrong guess misses a quota or a namespace, or
// holds a stray namespace against the object.
func clusterScoped(kind metav1.TypeMeta) bool {
	return strings.HasPrefix(kind.Kind, "Cluster") && kind.Kind != "Cluster" || slices.ContainsFunc(
		[]string{"Class", "WebhookConfiguration", "AdmissionPolicy", "AdmissionPolicyBinding", "CustomResourceDefinition", "APIService", "FlowSchema",
			"PriorityLevelConfiguration", "SecurityContextConstraints"},
		func(ending string) bool { return strings.HasSuffix(kind.Kind, ending) })
}
