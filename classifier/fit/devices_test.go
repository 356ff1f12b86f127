package fit_test

import (
	"slices"
	"testing"

	"github.com/unpend/unpend/classifier/cluster"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

func TestDevices(t *testing.T) {
	older, newer := Slice("a", "a", "A100", 0, 0), Slice("b", "b", "H100", 0, 1)
	for name, c := range map[string]struct {
		wants Wants
		more  []Object
		want  []string
	}{
		"any device":                  {want: []string{"a", "b"}},
		"one model":                   {wants: Wants{Where: `model == "H100"`}, want: []string{"b"}},
		"more than a node has":        {wants: Wants{Count: 3}},
		"devices that share a value":  {wants: Wants{Count: 2, Same: "numa"}, want: []string{"a"}},
		"a class that does not exist": {wants: Wants{Class: "other"}},
		"a device that another claim holds": {
			wants: Wants{All: true}, more: []Object{ResourceClaim("shop", "held", Wants{}, Holding(older, "other"))}, want: []string{"b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			view := viewOf(append(c.more, Node("a"), Node("b"), Node("bare"), older, newer, DeviceClass(), ResourceClaim("shop", "gpu", c.wants))...)
			for _, kind := range []string{cluster.KindDeviceClass, cluster.KindResourceSlice, cluster.KindResourceClaim} {
				view.Coverage[kind] = cluster.Complete
			}
			if got := evaluatorFor(view, DevicesOf("gpu")).Fitting(3); !slices.Equal(got, c.want) {
				t.Errorf("fits %q, want %q", got, c.want)
			}
		})
	}
}

func TestAPodThatIsRejectedWholeNeverMeetsTheAllocatorsError(t *testing.T) {
	view := viewOf(Node("a"), Slice("a", "a", "A100", 0, 1), DeviceClass(), ResourceClaim("shop", "gpu", Wants{All: true, Same: "numa"}))
	view.Coverage[cluster.KindResourceSlice], view.Coverage[cluster.KindResourceClaim] = cluster.Complete, cluster.Complete
	if !evaluatorFor(view, DevicesOf("gpu")).AbortsOnDevices() {
		t.Error("all of a node's devices cannot share a value, and that gave no error")
	}
	if evaluatorFor(view, DevicesOf("gpu"), Mount("missing")).AbortsOnDevices() {
		t.Error("a pod without its volume claim got as far as the allocator")
	}
}
