package differential

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/process"
	"github.com/unpend/unpend/test/seeded"
)

// runner runs cases one after another on one lab.
type runner struct {
	lab       *lab.Lab
	minor     int
	api       *api
	cache     *watchCache
	coverage  *seeded.Coverage
	keepSpecs bool
	// plainPort is held only for an old scheduler.
	plainPort process.Port
	bindings  bindings

	testCluster *testCluster
	stale       barrier
	serial      int
}

const schedulerConfig = `apiVersion: kubescheduler.config.k8s.io/%s
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 500, burst: 1000}
leaderElection: {leaderElect: true, leaseDuration: 10m, renewDeadline: 5m, retryPeriod: 1m}
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 1
parallelism: 1
`

// plainHTTP moves a fixed port that old versions open. Beside --config they ignore --port, and cannot go without one.
const plainHTTP = `healthzBindAddress: %[1]s
metricsBindAddress: %[1]s
`

func (r *runner) close() {
	r.lab.Close()
	r.plainPort.Release()
	r.bindings.port.Release()
}

// newRunner starts a lab that runs until the context ends. The caller must close it.
func newRunner(ctx context.Context, t *seeded.Coverage, forWhatif bool) (*runner, error) {
	flags := map[lab.Component][]string{lab.APIServer: {"--enable-priority-and-fairness=false"}}
	// The timeouts are long, because a long run often has a low priority on a busy machine.
	starting, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	// The lab's kubelets would overwrite the status of the existing pods.
	flags[lab.ControllerManager] = append(flags[lab.ControllerManager], "--resource-quota-sync-period=3s")
	options := lab.Options{NoKubelet: true, Flags: flags}
	if forWhatif {
		options.Controllers = []string{"disruption", "taint-eviction-controller"}
	}
	l, err := lab.Start(starting, options)
	if err != nil {
		return nil, err
	}
	r := &runner{lab: l, minor: int(version.MustParseGeneric(l.Version).Minor()), coverage: t, keepSpecs: forWhatif, stale: barrier{epoch: "0"}}
	r.bindings.dir = l.Dir
	if r.bindings.port, err = process.ReservePort(); err != nil {
		r.close()
		return nil, err
	}
	// A scheduler that starts after the fixtures has seen them all.
	l.Stop(lab.Scheduler)
	config, apiVersion := filepath.Join(l.Dir, "scheduler.yaml"), "v1"
	if r.minor < configV1beta2Since {
		apiVersion = "v1beta1"
	} else if r.minor < configV1Since {
		apiVersion = "v1beta2"
	}
	settings := fmt.Appendf(nil, schedulerConfig, apiVersion, l.Kubeconfig)
	if r.minor < noPlainPortSince {
		if r.plainPort, err = process.ReservePort(); err == nil {
			settings = fmt.Appendf(settings, plainHTTP, r.plainPort.Address())
		}
	}
	flags[lab.Scheduler] = append(r.bindings.schedulerFlags(), "--config="+config)
	err = errors.Join(err, os.WriteFile(config, settings, 0o600), r.createFixtures(ctx))
	if err == nil {
		err = errors.Join(l.Resume(starting, lab.Scheduler), r.bindings.connect())
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *runner) createFixtures(ctx context.Context) (err error) {
	if r.api, err = newAPI(r.lab.Config); err != nil {
		return err
	}
	if r.cache, err = newWatchCache(ctx, r.api, r.minor, r.keepSpecs, func(o objects.Object) {
		r.makeReady(ctx, o)
		r.provision(ctx, o)
	}); err != nil {
		return err
	}
	if err := r.create(ctx, fixtures(r.minor)...); err != nil {
		return err
	}
	if err := r.api.remove(ctx, cluster.Key{Namespace: caseNamespace, Kind: cluster.KindClaim, Name: deletingClaim},
		0); err != nil {
		return err
	}
	return r.awaitClaims(ctx, caseNamespace)
}

// awaitClaims waits until the volume controller has dealt with each claim that names a volume.
func (r *runner) awaitClaims(ctx context.Context, namespace string) error {
	return r.cache.await(ctx, func() error {
		for _, claim := range cluster.List[*cluster.Claim](r.cache.view, cluster.KindClaim, namespace) {
			if claim.Volume != "" && !claim.Bound || claim.Name == lostClaim && !claim.Lost ||
				claim.Name == deletingClaim && !claim.Deleting {
				return fmt.Errorf("the claim %s has not settled", claim.Name)
			}
		}
		return nil
	})
}

// makeReady is all that the cases need of a kubelet: a controller goes on only once its pods are Ready.
func (r *runner) makeReady(ctx context.Context, object objects.Object) {
	pod, isPod := object.(*corev1.Pod)
	if !isPod || pod.Spec.NodeName == "" || len(pod.OwnerReferences) == 0 || pod.DeletionTimestamp != nil || lab.Ready(pod) {
		return
	}
	pod = pod.DeepCopy()
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = append(pod.Status.Conditions,
		corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()})
	// After a conflict the watch brings the pod again.
	go r.api.update(ctx, pod, "status") //nolint:errcheck // a pod that stays unready fails its case
}

func (r *runner) create(ctx context.Context, all ...objects.Object) error {
	for _, object := range all {
		created, err := r.api.create(ctx, object)
		if err := r.cache.catchUp(ctx, created, err); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) patch(ctx context.Context, key cluster.Key, how types.PatchType, body []byte) error {
	patched, err := r.api.patch(ctx, key, how, body)
	return r.cache.catchUp(ctx, patched, err)
}

// remove deletes objects, and waits until they are gone.
func (r *runner) remove(ctx context.Context, keys ...cluster.Key) error {
	for _, key := range keys {
		if err := r.api.remove(ctx, key, 0); err != nil {
			return err
		}
	}
	return r.cache.await(ctx, func() error {
		for _, key := range keys {
			if r.cache.get(key) != nil {
				return fmt.Errorf("%v is still there", key)
			}
		}
		return nil
	})
}

// loadCluster replaces the nodes and the existing pods.
func (r *runner) loadCluster(ctx context.Context, next *testCluster) error {
	var old []cluster.Key
	if r.testCluster != nil {
		for _, n := range r.testCluster.existing {
			old = append(old, keyOf(n.pod))
		}
		for _, node := range r.testCluster.nodes {
			old = append(old, keyOf(node))
		}
	}
	r.testCluster, r.stale.nodes = next, true
	err := r.remove(ctx, old...)
	for _, node := range next.nodes {
		err = errors.Join(err, r.create(ctx, node))
	}
	// Create the pods that finish first. The scheduler keeps a node's ports as a set, so it would forget a port that
	// one of them shares with a pod that stays.
	for _, finishing := range []bool{true, false} {
		for _, n := range next.existing {
			if finishing == (n.status != nil && n.status.Phase != corev1.PodRunning) {
				err = errors.Join(err, r.createExisting(ctx, n))
			}
		}
	}
	return err
}

func (r *runner) createExisting(ctx context.Context, n existingPod) error {
	created, err := r.api.create(ctx, n.pod)
	switch {
	case err != nil:
	case n.terminating:
		err = r.api.remove(ctx, keyOf(n.pod), 3600)
	case n.status != nil:
		pod := created.(*corev1.Pod)
		class := pod.Status.QOSClass
		pod.Status = *n.status
		pod.Status.QOSClass = class
		_, err = r.api.update(ctx, pod, "status")
	}
	return err
}
