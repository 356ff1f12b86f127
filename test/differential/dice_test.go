package differential

import (
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// dice makes every random choice. It knows the server's minor version, so as to leave out what that lacks.
type dice struct {
	*rand.Rand
	minor int
}

// Each cluster and each case has a stream of its own, so that one can be rerun without the others.
const (
	clusterStream uint64 = iota << 32
	caseStream
	shellStream
)

func newDice(seed, stream uint64, number, minor int) dice {
	return dice{rand.New(rand.NewPCG(seed, stream+uint64(number))), minor}
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// since is chance for a feature that is on by default from a minor version.
func (d dice) since(minor, percent int) bool { return d.chance(percent) && d.minor >= minor }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func amounts(name corev1.ResourceName, quantity string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(quantity)}
}
