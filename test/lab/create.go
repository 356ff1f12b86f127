package lab

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/unpend/unpend/test/objects"
)

// Create makes objects of any built-in kind, in order, and the namespaces that they lack. It leaves its arguments
// as they are.
func (l *Lab) Create(ctx context.Context, all ...objects.Object) error {
	for _, object := range all {
		err := l.create(ctx, object)
		if apierrors.IsNotFound(err) && object.GetNamespace() != "" {
			if err = l.create(ctx, objects.Namespace(object.GetNamespace())); err == nil || apierrors.IsAlreadyExists(err) {
				err = l.create(ctx, object)
			}
		}
		if err != nil {
			return fmt.Errorf("creating %T %s: %w", object, object.GetName(), err)
		}
	}
	return nil
}

func (l *Lab) create(ctx context.Context, object objects.Object) error {
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	if err != nil {
		return err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	sent := &unstructured.Unstructured{Object: fields}
	sent.SetGroupVersionKind(kinds[0])
	resource, _ := meta.UnsafeGuessKindToResource(kinds[0])
	_, err = l.dynamic.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, sent, metav1.CreateOptions{})
	return err
}
