// Package seeded has what the tests on random cases share: repeatable choices, and a count of what a run has covered.
package seeded

import "math/rand/v2"

// Rand makes random choices that a seed repeats.
type Rand struct{ *rand.Rand }

// New gives one of a seed's streams. With a stream for each case, one can be rerun without the others.
func New(seed, stream uint64) Rand { return Rand{rand.New(rand.NewPCG(seed, stream))} }

// Chance is true so many times in a hundred.
func (r Rand) Chance(percent int) bool { return r.IntN(100) < percent }

// Between includes both ends.
func (r Rand) Between(least, most int) int { return least + r.IntN(most-least+1) }

// Pick chooses one, with a Rand or a type that embeds it.
func Pick[T any](r interface{ IntN(int) int }, from ...T) T { return from[r.IntN(len(from))] }
