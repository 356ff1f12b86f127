// Package diagnosistest builds small clusters around one stuck workload, and checks their diagnoses.
package diagnosistest

import (
	"slices"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/objects" //nolint:revive,staticcheck // The builders are the vocabulary of every case.
	"github.com/unpend/unpend/test/scene"
)

// Created is when every object was made. The diagnosis is a minute later.
var Created = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// The taint that most cases use, and the titles of its fixes on a node called db-1.
const (
	DatabaseTaint    = "dedicated=database:NoSchedule"
	TolerateDatabase = "Tolerate " + DatabaseTaint
	UntaintDatabase  = "Remove the taint " + DatabaseTaint + " from db-1"
)

// These stand in for a node's name: the scheduler has refused the pod, or has not tried it yet.
const (
	Unschedulable = ""
	Untried       = "?"
)

// Scenario builds a cluster around the workload shop/web.
type Scenario struct {
	*scene.Scene
	Options classifier.Options
	// SchedulerMessage is the scheduler's message on the pods that are made from here on.
	SchedulerMessage string
	Pods             []*corev1.Pod
	ReplicaSet       *appsv1.ReplicaSet
}

// NewScenario starts with an empty cluster, of which every kind is known.
func NewScenario() *Scenario {
	s := &Scenario{Scene: scene.New(func() time.Time { return Created })}
	s.Options.Now = Created.Add(time.Minute)
	for _, kind := range []string{
		cluster.KindPod, cluster.KindNode, cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass,
		cluster.KindQuota, cluster.KindLimitRange, cluster.KindPriorityClass, cluster.KindRuntimeClass,
	} {
		s.View.Coverage[kind] = cluster.Complete
	}
	return s
}

// Add puts objects into the view.
func (s *Scenario) Add(all ...Object) {
	for _, object := range all {
		s.Put(object)
	}
}

// AddPod adds a pod in a place: a node's name, Unschedulable or Untried.
func (s *Scenario) AddPod(pod *corev1.Pod, place string) {
	s.Pods = append(s.Pods, pod)
	switch place {
	case Untried:
		s.Put(pod)
	case Unschedulable:
		s.Put(pod, s.Refused(), Edit(func(p *corev1.Pod) { p.Status.Conditions[0].Message = s.SchedulerMessage }))
	default:
		s.Put(pod, s.Bound(place), s.Ready())
	}
}

// AddPods gives a controller one pod in each place.
func (s *Scenario) AddPods(owner Object, template corev1.PodTemplateSpec, name string, places []string, options ...Option) {
	for i, place := range places {
		pod := Pod("shop", name+"-"+strconv.Itoa(i), OwnedBy(owner))
		copied := template.DeepCopy()
		pod.Labels, pod.Spec = copied.Labels, copied.Spec
		for _, option := range options {
			option(pod)
		}
		s.AddPod(pod, place)
	}
}

// Deploy adds a Deployment, or a new revision of it, with a pod in each place.
func (s *Scenario) Deploy(deployment *appsv1.Deployment, places ...string) {
	deployment.Spec.Strategy = appsv1.DeploymentStrategy{
		Type: appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromString("25%")), MaxUnavailable: new(intstr.FromString("25%")),
		},
	}
	hash := "first"
	if s.ReplicaSet != nil {
		hash = "second"
	}
	s.ReplicaSet = s.Revise(deployment, hash)
	s.Put(s.ReplicaSet, Replicas(int32(len(places))))
	s.AddPods(s.ReplicaSet, s.ReplicaSet.Spec.Template, s.ReplicaSet.Name, places)
}

// Web adds a Deployment of one stuck pod.
func (s *Scenario) Web(options ...Option) {
	s.Deploy(Deployment("shop", "web", options...), Unschedulable)
}

// FailCreate adds a Deployment whose pods the API server refuses.
func (s *Scenario) FailCreate(why string, options ...Option) {
	deployment := Deployment("shop", "web", options...)
	s.Deploy(deployment)
	s.ReplicaSet.Status.Conditions = []appsv1.ReplicaSetCondition{{
		Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, Reason: "FailedCreate",
		Message: `pods "web-first-x" is forbidden: ` + why, LastTransitionTime: metav1.NewTime(Created),
	}}
	s.Put(s.ReplicaSet, Replicas(*deployment.Spec.Replicas))
}

// AddJob adds a Job with a pod in each place.
func (s *Scenario) AddJob(job *batchv1.Job, places ...string) {
	s.Put(job, PodLabel("controller-uid", "1"))
	s.AddPods(job, job.Spec.Template, job.Name, places)
}

// AddEvent adds an event about an object in shop.
func (s *Scenario) AddEvent(about Object, reason, reporter, text string) {
	s.Put(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: about.GetName() + "." + reason},
		InvolvedObject: corev1.ObjectReference{
			Kind: about.GetObjectKind().GroupVersionKind().Kind, Namespace: "shop", Name: about.GetName(),
		},
		Reason: reason, ReportingController: reporter, Message: text,
	})
}

// Occupy puts a pod of another namespace on a node.
func (s *Scenario) Occupy(node, resource, quantity string, options ...Option) {
	s.AddPod(Pod("other", "on-"+node, append(options, Request(resource, quantity))...), node)
}

// Diagnose fails the test unless exactly one workload is stuck, apart from rivals in the namespace other.
func (s *Scenario) Diagnose(t testing.TB) event.Diagnosis {
	t.Helper()
	candidates := slices.DeleteFunc(classifier.Candidates(s.View), func(key cluster.WorkloadKey) bool { return key.Namespace == "other" })
	if len(candidates) != 1 {
		t.Fatalf("candidates: %v", candidates)
	}
	got, isStuck := classifier.Diagnose(s.View, candidates[0], s.Options)
	if !isStuck {
		t.Fatal("the workload is not stuck")
	}
	return got
}

// Amounts gives a list of one resource.
func Amounts(name, quantity string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceName(name): resource.MustParse(quantity)}
}

// LimitRange gives shop/defaults, with one item for containers.
func LimitRange(item corev1.LimitRangeItem) *corev1.LimitRange {
	item.Type = corev1.LimitTypeContainer
	return &corev1.LimitRange{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "defaults"},
		Spec:       corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}},
	}
}

// AffinityIn requires a node label to have one of the values.
func AffinityIn(key string, values ...string) Option {
	return Affinity(key, corev1.NodeSelectorOpIn, values...)
}

// Affinity gives the pod a required node affinity of one expression.
func Affinity(key string, operator corev1.NodeSelectorOperator, values ...string) Option {
	return PodSpec(func(spec *corev1.PodSpec) {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key,
			Operator: operator, Values: values}}}
		if key == "metadata.name" {
			term = corev1.NodeSelectorTerm{MatchFields: term.MatchExpressions}
		}
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}},
		}}
	})
}

// Expression is one of a node affinity.
func Expression(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}
}

// Term adds an alternative to the pod's required node affinity.
func Term(expressions ...corev1.NodeSelectorRequirement) Option {
	return PodSpec(func(spec *corev1.PodSpec) {
		if spec.Affinity == nil {
			spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{}}}
		}
		required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: expressions})
	})
}

// Container gives one with a single request.
func Container(name, resourceName, quantity string) corev1.Container {
	return corev1.Container{Name: name, Resources: corev1.ResourceRequirements{Requests: Amounts(resourceName, quantity)}}
}

// InPool puts a node in an EKS node group.
func InPool(name string) Option { return Label("eks.amazonaws.com/nodegroup", name) }

// At moves the clock that stamps new objects and conditions, and has the diagnosis a minute later.
func (s *Scenario) At(sinceCreated time.Duration) time.Time {
	now := Created.Add(sinceCreated)
	s.Now, s.Options.Now = func() time.Time { return now }, now.Add(time.Minute)
	return now
}

// Managed gives an object the entry of managedFields that an edit to one field of its spec leaves.
func Managed(manager, field string, at time.Time) Option {
	return func(object Object) {
		entry := metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:` + field + `":{}}}`)}
		if !at.IsZero() {
			entry.Time = new(metav1.NewTime(at))
		}
		object.SetManagedFields(append(object.GetManagedFields(), entry))
	}
}

// Rival adds a stuck pod of another namespace, which was created that long after ours.
func (s *Scenario) Rival(name string, later time.Duration, options ...Option) {
	pod := Pod("other", name, options...)
	pod.CreationTimestamp = metav1.NewTime(Created.Add(later))
	s.AddPod(pod, Unschedulable)
}

// Admitted adds a Deployment of one stuck pod, which admission has edited.
func (s *Scenario) Admitted(edit Option, options ...Option) {
	s.Web(options...)
	s.Put(s.Pods[len(s.Pods)-1], edit)
}

// BoundClaim adds the claim shop/NAME, bound to a volume that only nodes with a label reach.
func (s *Scenario) BoundClaim(name, key, value string) {
	s.Add(Volume(name, "", ReachableFrom(key, value)), Claim("shop", name, "", Annotation("pv.kubernetes.io/bind-completed", "yes"),
		Edit(func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeName = name })))
}
