package listwatch

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/kinds"
)

func TestPruningUnreadFieldsChangesNoRecord(t *testing.T) {
	whole := newCodec(DecodeWhole)
	pruned := newCodec(DecodePruned)
	for _, kind := range kinds.All() {
		if kind.Custom {
			continue
		}
		for seed := range int64(40) {
			object := kind.New()
			randfill.NewWithSeed(seed).NilChance(0.2).NumElements(1, 2).Funcs(
				func(data *runtime.RawExtension, c randfill.Continue) { data.Raw = []byte(c.String(0)) },
				func(q *resource.Quantity, c randfill.Continue) {
					*q = *resource.NewQuantity(c.Int63n(1000), resource.DecimalSI)
				},
				func(f *metav1.FieldsV1, _ randfill.Continue) {
					_ = f.UnmarshalJSON([]byte(`{"f:unschedulable":{},"f:taints":{},"f:replicas":{},"f:template":{},"f:hard":{}}`))
				},
			).Fill(object)
			// The Trimmer reads other fields of a pod that waits, and of one that has no reason of its own to fail.
			if pod, isPod := object.(*corev1.Pod); isPod {
				pod.Status.Reason = ""
				if seed%2 == 0 {
					pod.Spec.NodeName = ""
				}
			}
			if event, isEvent := object.(*corev1.Event); isEvent {
				event.Reason, event.InvolvedObject.Namespace = cluster.ReasonFailedScheduling, event.Namespace
			}
			if status, isStatus := object.(*corev1.ConfigMap); isStatus {
				status.Namespace, status.Name = kind.Only.Namespace, kind.Only.Name
			}
			encoded, err := object.(interface{ Marshal() ([]byte, error) }).Marshal()
			if err != nil {
				t.Fatal(err)
			}
			var records []cluster.Object
			for _, c := range []*codec{whole, pruned} {
				decoded, err := c.protobuf[kind.Name](slices.Clone(encoded))
				if err != nil {
					t.Fatalf("%s, seed %d: %v", kind.Name, seed, err)
				}
				record, _ := kind.Trim(new(cluster.Trimmer), decoded)
				if record == nil {
					t.Fatalf("%s, seed %d: there is no record to compare", kind.Name, seed)
				}
				records = append(records, record)
			}
			if !reflect.DeepEqual(records[0], records[1]) {
				t.Fatalf("the Trimmer reads one of unreadFields in a %s (seed %d):\n%s", kind.Name, seed,
					cmp.Diff(records[0], records[1], cmp.Transformer("decoded", cluster.Spec.Template)))
			}
		}
	}
}

func TestUnreadFieldsExistAndArePruned(t *testing.T) {
	for message, names := range unreadFields {
		for _, name := range names {
			if _, found := message.FieldByName(name); !found {
				t.Errorf("%s has no field %s", message, name)
			}
		}
	}
	pod := objects.Pod("shop", "web")
	pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "PASSWORD", Value: "hunter2"}}
	encoded, _ := pod.Marshal()
	pruned := newCodec(DecodePruned)
	decoded, err := pruned.protobuf[cluster.KindPod](encoded)
	if err != nil {
		t.Fatal(err)
	}
	if container := decoded.(*corev1.Pod).Spec.Containers[0]; container.Name != "app" || container.Env != nil {
		t.Errorf("got %v", container)
	}
}

func FuzzPruningNeverMakesAValidMessageInvalid(f *testing.F) {
	encoded, _ := objects.Pod("shop", "web", objects.Mount("data")).Marshal()
	f.Add(encoded)
	unread := prunerFor(reflect.TypeFor[corev1.Pod]())
	f.Fuzz(func(t *testing.T, message []byte) {
		var before, after corev1.Pod
		valid := before.Unmarshal(message) == nil
		if err := after.Unmarshal(unread.apply(slices.Clone(message))); valid && (err != nil || before.Name != after.Name) {
			t.Errorf("%q became %q: %v", before.Name, after.Name, err)
		}
	})
}
