package watcher

import (
	"bytes"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// detail says how much of each object is decoded.
type detail bool

const (
	wholeObjects  detail = true
	whatIsTrimmed detail = false
)

// decodeFunc decodes one object from bare protobuf, and may overwrite that.
type decodeFunc func(encoded []byte) (runtime.Object, error)

// codec is the stock one, except that it decodes the protobuf of Kinds without their unread fields.
type codec struct {
	runtime.NegotiatedSerializer
	// universal decodes JSON too.
	universal runtime.Decoder
	byKind    map[string]decodeFunc
}

func newCodec(wanted detail) (*codec, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, storagev1.AddToScheme,
		schedulingv1.AddToScheme, nodev1.AddToScheme, coordinationv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	stock := serializer.NewCodecFactory(scheme)
	c := &codec{stock.WithoutConversion(), stock.UniversalDeserializer(), map[string]decodeFunc{}}
	for _, kind := range Kinds() {
		var unread cuts
		if wanted == whatIsTrimmed {
			unread = cutsFor(reflect.TypeOf(kind.newObject()))
		}
		c.byKind[kind.Name] = func(encoded []byte) (runtime.Object, error) {
			object := kind.newObject()
			return object, object.Unmarshal(unread.apply(encoded))
		}
	}
	return c, nil
}

// SupportedMediaTypes puts the codec in the way of the objects in watch events.
func (c *codec) SupportedMediaTypes() []runtime.SerializerInfo {
	types := slices.Clone(c.NegotiatedSerializer.SupportedMediaTypes())
	for i := range types {
		if types[i].MediaType == runtime.ContentTypeProtobuf {
			types[i].Serializer = objectSerializer{types[i].Serializer, c.byKind}
		}
	}
	return types
}

type objectSerializer struct {
	runtime.Serializer
	byKind map[string]decodeFunc
}

func (s objectSerializer) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	var envelope runtime.Unknown
	encoded, found := bytes.CutPrefix(data, []byte(protobufPrefix))
	if !found || into != nil || envelope.Unmarshal(encoded) != nil || s.byKind[envelope.Kind] == nil {
		return s.Serializer.Decode(data, defaults, into)
	}
	object, err := s.byKind[envelope.Kind](envelope.Raw)
	return object, new(envelope.GroupVersionKind()), err
}
