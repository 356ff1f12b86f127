package rules

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/words"
)

// renamedLabels maps labels that current nodes may lack to their successors.
var renamedLabels = map[string]string{
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	"karpenter.sh/provisioner-name":     cluster.LabelNodePool,
	fit.KeyMaster:                       fit.KeyControlPlane,
}

// correction gives what a requirement that no node meets was probably meant to be, or nil.
func correction(in *Input, spec *corev1.PodSpec, requirement *fit.Requirement) *fit.Requirement {
	meant := nearestRequirement(in, requirement)
	if meant == nil || meant.Key == requirement.Key {
		return meant
	}
	// A corrected key must not overwrite or contradict what the pod already selects.
	value, selected := spec.NodeSelector[meant.Key]
	if selected && meant.Values != nil && !slices.Contains(meant.Values, value) {
		return nil
	}
	return meant
}

func nearestRequirement(in *Input, requirement *fit.Requirement) *fit.Requirement {
	if requirement.Field ||
		requirement.Operator != corev1.NodeSelectorOpIn && requirement.Operator != corev1.NodeSelectorOpExists {
		return nil
	}
	if !in.Budget.Spend(len(in.View.Nodes())) {
		return nil
	}
	corrected, values := *requirement, in.Scaler.LabelValues(requirement.Key)
	if len(values) == 0 {
		corrected.Key = renamedLabels[requirement.Key]
		if corrected.Key == "" {
			keys := in.Scaler.LabelKeys()
			in.Budget.Spend(len(keys) * stepsPerTypo)
			corrected.Key, _ = words.Meant(requirement.Key, keys)
		}
		values = in.Scaler.LabelValues(corrected.Key)
		if len(values) == 0 {
			return nil
		}
	}
	if len(requirement.Values) == 0 || sets.New(values...).HasAny(requirement.Values...) {
		if corrected.Key == requirement.Key {
			return nil
		}
		return &corrected
	}
	for i, value := range requirement.Values[:min(len(requirement.Values), maxListed)] {
		if !in.Budget.Spend(len(values) * stepsPerTypo) {
			break
		}
		if meant, found := meantValue(value, values); found && !otherModel(corrected.Key, value, meant) {
			corrected.Values = slices.Clone(requirement.Values)
			corrected.Values[i] = meant
			return &corrected
		}
	}
	return nil
}

// meantValue also knows the spellings of a label that is only a flag.
func meantValue(value string, values []string) (string, bool) {
	flags := []string{"", "true", "yes"}
	spelt := slices.DeleteFunc(slices.Clone(values), func(other string) bool { return !slices.Contains(flags, other) })
	if len(spelt) == 1 && slices.Contains(flags, value) {
		return spelt[0], true
	}
	return words.Meant(value, values)
}

// modelName matches a word of letters and digits that is short enough to name hardware, such as a100 or m5d.
var modelName = regexp.MustCompile(`\b[a-z]{1,2}[0-9]+[a-z]{0,3}\b`)

// otherModel reports whether two values that look alike name different hardware, as m5.large and m5.xlarge do.
func otherModel(key, a, b string) bool {
	a, b = strings.ToLower(strings.ReplaceAll(a, "_", "-")), strings.ToLower(strings.ReplaceAll(b, "_", "-"))
	unseparated := strings.NewReplacer("-", "", ".", "")
	return unseparated.Replace(a) != unseparated.Replace(b) &&
		(strings.Contains(key, "/instance-") || !slices.Equal(modelName.FindAllString(a, -1), modelName.FindAllString(b, -1)))
}
