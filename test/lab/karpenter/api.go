package karpenter

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
)

const (
	classGroup  = "karpenter.kwok.sh"
	classKind   = "KWOKNodeClass"
	classesPath = "/apis/" + classGroup + "/v1alpha1/kwoknodeclasses"
	poolsPath   = "/apis/karpenter.sh/v1/nodepools"
	claimsPath  = "/apis/karpenter.sh/v1/nodeclaims"

	// The delay keeps kwok from creating the node, which would have neither a Ready condition nor its machine's size.
	classTemplate = `{"apiVersion": "` + classGroup + `/v1alpha1", "kind": "` + classKind + `",
		"metadata": {"name": %q}, "spec": {"nodeRegistrationDelay": "24h"}}`
	classNotReady = `{"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "SubnetsNotFound",
		"message": "no subnet matches the selector", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`
)

// API reads and writes Karpenter's objects.
type API struct{ client rest.Interface }

// AddPools creates NodePools and their NodeClasses.
func (a API) AddPools(ctx context.Context, pools ...Pool) error {
	for _, pool := range pools {
		body, err := json.Marshal(pool.nodePool())
		if err == nil && pool.Class != ClassMissing {
			err = a.create(ctx, classesPath, fmt.Appendf(nil, classTemplate, pool.Name))
		}
		if err == nil && pool.Class == ClassNotReady {
			err = a.client.Patch(types.MergePatchType).AbsPath(classesPath, pool.Name, "status").
				Body([]byte(classNotReady)).Do(ctx).Error()
		}
		if err == nil {
			err = a.create(ctx, poolsPath, body)
		}
		if err != nil {
			return fmt.Errorf("creating the pool %s: %w", pool.Name, err)
		}
	}
	return nil
}

func (a API) create(ctx context.Context, path string, body []byte) error {
	return a.client.Post().AbsPath(path).SetHeader("Content-Type", "application/json").Body(body).Do(ctx).Error()
}

// Pools lists the NodePools, by name.
func (a API) Pools(ctx context.Context) ([]NodePool, error) { return list[NodePool](ctx, a, poolsPath) }

// Claims lists the NodeClaims, by name.
func (a API) Claims(ctx context.Context) ([]NodeClaim, error) {
	return list[NodeClaim](ctx, a, claimsPath)
}

func list[T NodePool | NodeClaim](ctx context.Context, a API, path string) ([]T, error) {
	body, err := a.client.Get().AbsPath(path).DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var list struct{ Items []T }
	err = json.Unmarshal(body, &list)
	return list.Items, err
}

// Nudge makes Karpenter look at all Pending pods now, by a change to one of them. Left alone it looks every 10 seconds.
func (a API) Nudge(ctx context.Context, pod *corev1.Pod) error {
	return a.client.Patch(types.MergePatchType).AbsPath("/api/v1/namespaces", pod.Namespace, "pods", pod.Name).
		Body(fmt.Appendf(nil, `{"metadata": {"annotations": {"lab/nudge": %q}}}`, rand.String(8))).Do(ctx).Error()
}
