package differential

import (
	"context"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/kinds"
)

// api reads and writes objects of any kind that unpend knows. It speaks protobuf, which costs the server least.
type api struct {
	groups map[string]rest.Interface
}

func newAPI(config *rest.Config) (*api, error) {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	c, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &api{groups: map[string]rest.Interface{
		"": c.CoreV1().RESTClient(), "apps": c.AppsV1().RESTClient(), "batch": c.BatchV1().RESTClient(),
		"storage.k8s.io": c.StorageV1().RESTClient(), "node.k8s.io": c.NodeV1().RESTClient(),
		"scheduling.k8s.io": c.SchedulingV1().RESTClient(), "policy": c.PolicyV1().RESTClient(), "resource.k8s.io": c.ResourceV1().RESTClient(),
	}}, nil
}

func keyOf(object objects.Object) cluster.Key {
	return cluster.Key{Namespace: object.GetNamespace(), Kind: reflect.TypeOf(object).Elem().Name(), Name: object.GetName()}
}

func (a *api) request(verb string, key cluster.Key) *rest.Request {
	kind, _ := kinds.Named(key.Kind)
	return a.groups[kind.Group].Verb(verb).NamespaceIfScoped(key.Namespace, kind.Namespaced).Resource(kind.Resource)
}

func send(ctx context.Context, request *rest.Request) (objects.Object, error) {
	answer, err := request.Do(ctx).Get()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.URL().Path, err)
	}
	object, _ := answer.(objects.Object)
	return object, nil
}

func (a *api) get(ctx context.Context, key cluster.Key) (objects.Object, error) {
	return send(ctx, a.request("GET", key).Name(key.Name))
}

func (a *api) create(ctx context.Context, object objects.Object) (objects.Object, error) {
	return send(ctx, a.request("POST", keyOf(object)).Body(object))
}

func (a *api) update(ctx context.Context, object objects.Object, subresource ...string) (objects.Object, error) {
	return send(ctx, a.request("PUT", keyOf(object)).Name(object.GetName()).SubResource(subresource...).Body(object))
}

func (a *api) patch(ctx context.Context, key cluster.Key, how types.PatchType, body []byte) (objects.Object, error) {
	return send(ctx, a.patchRequest(key, how, body))
}

func (a *api) patchRequest(key cluster.Key, how types.PatchType, body []byte) *rest.Request {
	return a.request("PATCH", key).Name(key.Name).SetHeader("Content-Type", string(how)).Body(body)
}

// remove deletes an object, if it is there, and leaves what it owns to the garbage collector, as kubectl does.
func (a *api) remove(ctx context.Context, key cluster.Key, graceSeconds int64) error {
	options := &metav1.DeleteOptions{GracePeriodSeconds: &graceSeconds,
		PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := a.request("DELETE", key).Name(key.Name).Body(options).Do(ctx).Error(); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
