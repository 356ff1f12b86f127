package kinds_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
	"github.com/unpend/unpend/watcher/kinds/kindstest"
)

const planted = "hunter2"

// secretFields are the types and fields in which people put secrets. Every string in or below one is planted.
var secretFields = strings.Fields(`Annotations Env EnvFrom Args Command Image ImageID ImagePullSecrets Lifecycle
	LivenessProbe ReadinessProbe StartupProbe EphemeralContainers VolumeMounts Secret ConfigMap Projected GitRepo FlexVolume
	VolumeAttributes VolumeHandle NodePublishSecretRef MountOptions Parameters Description Addresses Images ProviderID
	HolderIdentity HostAliases Opaque NetworkData`)

func plant(value reflect.Value, secret bool) {
	switch value.Kind() {
	case reflect.String:
		if secret && value.CanSet() {
			value.SetString(planted)
		}
	case reflect.Pointer:
		if !value.IsNil() {
			plant(value.Elem(), secret)
		}
	case reflect.Slice:
		for i := range value.Len() {
			plant(value.Index(i), secret)
		}
	case reflect.Map:
		if secret && value.Type() == reflect.TypeFor[map[string]string]() {
			value.Set(reflect.ValueOf(map[string]string{"example.com/token": planted, "unpend.dev/mute": "true"}))
		}
	case reflect.Struct:
		inState := strings.HasPrefix(value.Type().Name(), "ContainerState")
		for field, inner := range value.Fields() {
			listed := inState && field.Name == "Message"
			for _, name := range secretFields {
				listed = listed || name == field.Name
			}
			plant(inner, secret || listed)
		}
	}
}

// filled gives an object of a kind with every field set, and secrets planted.
func filled(kind kinds.Kind, seed int64) runtime.Object {
	object := kind.New()
	randfill.NewWithSeed(seed).NilChance(0).NumElements(1, 2).Funcs(
		func(fields *metav1.FieldsV1, _ randfill.Continue) {
			*fields = *metav1.NewFieldsV1(`{"f:spec":{},"f:unschedulable":{},"f:taints":{},"f:replicas":{},"f:template":{},"f:hard":{}}`)
		},
		func(data *runtime.RawExtension, c randfill.Continue) { data.Raw = []byte(c.String(0)) },
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(1000), resource.DecimalSI)
		},
		func(q *cluster.WrittenQuantity, _ randfill.Continue) { *q = `"8"` },
		func(owner *metav1.OwnerReference, c randfill.Continue) {
			c.FillNoCustom(owner)
			owner.Controller = new(true)
		},
		func(condition *corev1.PodCondition, c randfill.Continue) {
			c.FillNoCustom(condition)
			condition.Type = []corev1.PodConditionType{corev1.PodScheduled, corev1.PodReady, corev1.PodResizePending}[c.Intn(3)]
		},
	).Fill(object)
	plant(reflect.ValueOf(object), false)
	switch o := object.(type) {
	case *corev1.Pod:
		if seed%2 == 0 {
			o.Spec.NodeName = ""
		}
	case *corev1.Event:
		o.Reason, o.InvolvedObject.Namespace = cluster.ReasonFailedScheduling, o.Namespace
	case *eventsv1.Event:
		o.Reason, o.Regarding.Namespace = cluster.ReasonFailedScheduling, o.Namespace
	case *appsv1.ControllerRevision:
		set, _ := kinds.Named(cluster.KindStatefulSet)
		o.OwnerReferences[0].APIVersion = "apps/v1"
		o.Data.Raw, _ = json.Marshal(filled(set, seed))
	case *coordinationv1.Lease:
		o.Namespace, o.Name = cluster.SchedulerLease().Namespace, cluster.SchedulerLease().Name
	case *corev1.ConfigMap:
		o.Namespace, o.Name = cluster.AutoscalerStatusKey().Namespace, cluster.AutoscalerStatusKey().Name
		o.Data, o.BinaryData = map[string]string{"status": yamlStatus, "token": planted}, map[string][]byte{planted: nil}
	}
	return object
}

func TestScrubbingLeavesNoPlantedSecret(t *testing.T) {
	kindstest.AddWidgets(t)
	for _, kind := range kinds.InFiles() {
		object := filled(kind, 1)
		before := object.DeepCopyObject()
		encoded, err := json.Marshal(kind.Scrub(object))
		if err != nil {
			t.Fatal(err)
		}
		text := string(encoded)
		if !strings.Contains(text, `"kind":"`+kind.Name+`"`) {
			t.Errorf("the %s is left out, or has no kind", kind.Name)
		}
		if at := strings.Index(text, planted); at >= 0 {
			t.Errorf("the %s leaks after %s", kind.Name, text[max(0, at-200):at])
		}
		if !equality.Semantic.DeepEqual(before, object) {
			t.Errorf("the %s was changed", kind.Name)
		}
	}
}

func TestScrubbingKeepsAllThatAViewIsMadeFrom(t *testing.T) {
	kindstest.AddWidgets(t)
	var trimmer cluster.Trimmer
	options := cmp.Options{
		cmpopts.EquateComparable(cluster.Spec{}, cluster.DeviceRequests{}, cluster.ResourceSlice{}), cmpopts.EquateEmpty(), cmpopts.IgnoreFields(cluster.Fault{}, "Message"),
	}
	for _, kind := range kinds.InFiles() {
		for seed := range int64(8) {
			object := filled(kind, seed)
			want, kept := kind.Trim(&trimmer, object)
			got, _ := kind.Trim(&trimmer, kind.Scrub(object))
			if diff := cmp.Diff(want, got, options); !kept || diff != "" {
				t.Fatalf("%s, kept %v (-whole +scrubbed):\n%s", kind.Name, kept, diff)
			}
		}
	}
}
