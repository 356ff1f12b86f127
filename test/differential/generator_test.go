package differential

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unpend/unpend/test/seeded"
)

// generator makes every random choice. It knows the server's minor version, to leave out features that the server
// lacks.
type generator struct {
	seeded.Rand
	minor int
}

// Each cluster and each case has a stream of its own, so that one can be rerun without the others.
const (
	clusterStream uint64 = iota << 32
	caseStream
	shellStream
	whatifStream
)

func newGenerator(seed, stream uint64, number, minor int) generator {
	return generator{seeded.New(seed, stream+uint64(number)), minor}
}

// since is Chance for a feature that is on by default from a minor version.
func (g generator) since(minor, percent int) bool { return g.Chance(percent) && g.minor >= minor }

func amounts(name corev1.ResourceName, quantity string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(quantity)}
}
