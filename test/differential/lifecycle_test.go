package differential

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
)

// prepare creates a case's supporting objects, and returns once the controllers and the scheduler have seen them.
func (r *runner) prepare(ctx context.Context, s *scenario) error {
	if err := r.create(ctx, s.supporting...); err != nil {
		return err
	}
	err := r.cache.await(ctx, func() error {
		for _, object := range s.supporting {
			switch o := r.cache.get(keyOf(object)).(type) {
			case *corev1.Pod:
				r.stale.pods = true
			case *corev1.PersistentVolumeClaim, *resourcev1.ResourceSlice, *resourcev1.ResourceClaim, *policyv1.PodDisruptionBudget:
				// The barrier does not prove that the last three have arrived, but takes long enough for that.
				r.stale.storage = true
			case *corev1.PersistentVolume:
				if r.stale.storage = true; o.Status.Phase != corev1.VolumeAvailable {
					return fmt.Errorf("the volume %s is not Available", o.Name)
				}
			case *corev1.ResourceQuota:
				if len(o.Status.Used) == 0 {
					return errors.New("the quota has no status")
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.awaitScheduler(ctx)
}

// launch creates a workload and then makes its release or its scale-up, if it has one.
func (r *runner) launch(ctx context.Context, s *scenario) error {
	r.stale.pods = true
	if err := r.create(ctx, s.workload); err != nil {
		return err
	}
	if s.key.Kind == cluster.KindCronJob {
		if err := r.startRun(ctx, s.key); err != nil {
			return err
		}
	}
	if s.update == nil && s.scaledFrom == 0 {
		return nil
	}
	if err := r.cache.await(ctx, func() error { return r.settled(s) }); err != nil {
		return err
	}
	if s.scaledFrom > 0 {
		// Objects have their times in whole seconds, and the scale-up shows only if it is later than the first pods.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		return r.edit(ctx, s.key, objects.Replicas(int32(s.replicas)))
	}
	return r.edit(ctx, s.key, func(workload objects.Object) { *templateOf(workload) = *s.update })
}

func (r *runner) edit(ctx context.Context, key cluster.Key, edit func(objects.Object)) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		object, err := r.api.get(ctx, key)
		if err != nil {
			return err
		}
		edit(object)
		object, err = r.api.update(ctx, object)
		return r.cache.catchUp(ctx, object, err)
	})
}

// startRun does what kubectl create job --from does.
func (r *runner) startRun(ctx context.Context, key cluster.Key) error {
	object, err := r.api.get(ctx, key)
	if err != nil {
		return err
	}
	cronJob := object.(*batchv1.CronJob)
	return r.create(ctx, &batchv1.Job{Spec: cronJob.Spec.JobTemplate.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: key.Namespace, Name: r.newName(key.Name),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cronJob,
			batchv1.SchemeGroupVersion.WithKind(key.Kind))},
	}})
}

// objectsOf gives a case's objects of one kind. Their names all contain the case's name.
func (r *runner) objectsOf(s *scenario, kind string) []objects.Object {
	var found []objects.Object
	for key, object := range r.cache.objects[kind] {
		if key.Namespace == s.key.Name || strings.Contains(key.Name+"-", s.key.Name+"-") {
			found = append(found, object)
		}
	}
	return found
}

// clear deletes a case, and puts the nodes back as they were before its fix.
func (r *runner) clear(ctx context.Context, s *scenario) error {
	if err := r.remove(ctx, s.key); err != nil {
		return err
	}
	var left []cluster.Key
	var changed []*corev1.Node
	err := r.cache.await(ctx, func() error {
		for _, kind := range []string{cluster.KindReplicaSet, cluster.KindJob, cluster.KindPod} {
			if len(r.objectsOf(s, kind)) > 0 {
				return fmt.Errorf("the garbage collector has left a %s", kind)
			}
		}
		for _, kind := range []string{cluster.KindVolume, cluster.KindClaim, cluster.KindQuota, cluster.KindLimitRange,
			cluster.KindStorageClass, cluster.KindStorageCapacity, cluster.KindDisruptionBudget,
			cluster.KindResourceClaimTemplate, cluster.KindResourceClaim, cluster.KindResourceSlice} {
			for _, object := range r.objectsOf(s, kind) {
				left = append(left, keyOf(object))
				r.stale.storage = r.stale.storage || kind == cluster.KindVolume
			}
		}
		for _, name := range r.victimsLeft(s) {
			left, r.stale.pods = append(left, cluster.Key{Namespace: otherNamespace, Kind: cluster.KindPod, Name: name}), true
		}
		for _, node := range r.testCluster.nodes {
			now := r.cache.get(keyOf(node)).(*corev1.Node)
			if !equality.Semantic.DeepEqual(now.Spec, node.Spec) || !equality.Semantic.DeepEqual(now.Labels, node.Labels) {
				changed = append(changed, node)
			}
		}
		return nil
	})
	for _, node := range changed {
		r.stale.nodes = true
		err = errors.Join(err, r.edit(ctx, keyOf(node), func(o objects.Object) {
			o.(*corev1.Node).Spec, o.(*corev1.Node).Labels = node.Spec, node.Labels
		}))
	}
	// The controller frees a claim whose pod has gone only when it next hears of either, so let go of them here.
	for _, key := range left {
		if key.Kind == cluster.KindResourceClaim {
			if failed := r.patch(ctx, key, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)); !apierrors.IsNotFound(failed) {
				err = errors.Join(err, failed)
			}
		}
	}
	return errors.Join(err, r.remove(ctx, append(left, s.extras...)...))
}
