package manifest

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/watcher/kinds"
)

// prerelease is what Kubernetes' own alpha and beta types say of themselves.
type prerelease interface {
	APILifecycleRemoved() (major, minor int)
}

// forgotten has the last removed kinds that are common in manifests, and whose types the library no longer has.
var forgotten = map[metav1.TypeMeta]int{
	{APIVersion: "policy/v1beta1", Kind: "PodSecurityPolicy"}:                      25,
	{APIVersion: "extensions/v1beta1", Kind: "PodSecurityPolicy"}:                  16,
	{APIVersion: "autoscaling/v2beta1", Kind: "HorizontalPodAutoscaler"}:           25,
	{APIVersion: "autoscaling/v2beta2", Kind: "HorizontalPodAutoscaler"}:           26,
	{APIVersion: "apiextensions.k8s.io/v1beta1", Kind: "CustomResourceDefinition"}: 22,
	{APIVersion: "apiregistration.k8s.io/v1beta1", Kind: "APIService"}:             22,
}

// Unserved gives the objects whose API version a server does not have, and notes those that it may not. minor is zero
// if its version is unknown. It is valid after Input.
func (m *Manifest) Unserved(minor int) (refusals []plan.Refusal, unchecked []string) {
	for _, object := range m.objects {
		declared := object.declared
		removed, instead := forgotten[declared], ""
		example, unknown := scheme.Scheme.New(declared.GroupVersionKind())
		if early, is := example.(prerelease); is {
			_, removed = early.APILifecycleRemoved()
		}
		kind, read := kinds.Of(object.Object)
		if read {
			instead = " Use " + kind.GroupVersion().String() + "."
		} else if stable := stableVersion(declared.GroupVersionKind()); stable != "" {
			instead = " Use " + stable + "."
		}
		switch {
		case removed > 0 && minor >= removed:
			refusals = append(refusals, plan.Refusal{Key: object.key(), Why: fmt.Sprintf("Kubernetes has had no %s in %s since 1.%d.%s", declared.Kind, declared.APIVersion, removed, instead)})
		case removed > 0 && minor == 0:
			unchecked = append(unchecked, fmt.Sprintf("Kubernetes has no %s in %s from 1.%d, and the cluster's version is not known.", declared.Kind, declared.APIVersion, removed))
		case read && !kind.Custom && unknown != nil && declared.APIVersion != "":
			refusals = append(refusals, plan.Refusal{Key: object.key(), Why: fmt.Sprintf("Kubernetes has no %s in %s.%s", declared.Kind, declared.APIVersion, instead)})
		case !read && removed == 0 && scheme.Scheme.IsGroupRegistered(declared.GroupVersionKind().Group) && unknown != nil && instead != "",
			unknown == nil && strings.Contains(declared.APIVersion, "alpha"):
			unchecked = append(unchecked, fmt.Sprintf("The cluster may not serve %s in %s.%s", declared.Kind, declared.APIVersion, instead))
		}
	}
	return refusals, unchecked
}

// stableVersion gives the API version that a kind has ended up in. It is empty if the library has none.
func stableVersion(kind schema.GroupVersionKind) string {
	example, _ := scheme.Scheme.New(kind)
	if moved, has := example.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); has {
		kind = moved.APILifecycleReplacement()
	}
	for _, kind.Version = range []string{"v2", "v1"} {
		if scheme.Scheme.Recognizes(kind) {
			return kind.GroupVersion().String()
		}
	}
	return ""
}
