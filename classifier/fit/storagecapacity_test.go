package fit_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

func TestStorageCapacity(t *testing.T) {
	const driver = "local.example.com"
	reports := func(class, zone, quantity string) Object {
		return StorageCapacity("storage", class+zone, class, corev1.LabelTopologyZone, zone, quantity)
	}
	for name, c := range map[string]struct {
		objects []Object
		want    []string
	}{
		"one zone has too little":        {[]Object{CapacityDriver(driver), reports("disk", "a", "1Mi"), reports("disk", "b", "1Ti")}, []string{"b"}},
		"one zone has no report":         {[]Object{CapacityDriver(driver), reports("disk", "a", "1Ti")}, []string{"a"}},
		"only another class has room":    {[]Object{CapacityDriver(driver), reports("other", "a", "1Ti")}, nil},
		"the driver does not ask for it": {[]Object{reports("disk", "a", "1Mi")}, []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			view := viewOf(append(c.objects, Node("a", Zone("a")), Node("b", Zone("b")),
				Claim("shop", "data", "disk"), StorageClass("disk", ProvisionedBy(driver), WaitForFirstConsumer()))...)
			view.Coverage[cluster.KindStorageCapacity] = cluster.Complete
			if got := evaluatorFor(view, Mount("data")).Fitting(2); !slices.Equal(got, c.want) {
				t.Errorf("fits %q, want %q", got, c.want)
			}
		})
	}
}
