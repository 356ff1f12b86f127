package classifier_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

const (
	database         = "dedicated=database:NoSchedule"
	tolerateDatabase = "Tolerate " + database
	untaintDatabase  = "Remove the taint " + database + " from db-1"
)

func TestTaints(t *testing.T) {
	check(t, []diagnosisCase{{
		name: "the tainted node that the selector asks for is the cause",
		build: func(s *stage) {
			s.add(Node("db-1", Taint(database), Label("role", "db")), Node("cache-1"), Node("cache-2"))
			s.web(NodeSelector("role", "db"))
		},
		cause: event.CauseTaint, verified: []string{tolerateDatabase, untaintDatabase},
		says: []string{"db-1 would fit, but the pod does not tolerate its taint " + database, "taint/" + database},
	}, {
		name: "a toleration covers every taint and keeps those that are there",
		build: func(s *stage) {
			s.add(Node("db-1", Taint(database), Taint("batch=true:NoExecute"), Taint("soft:PreferNoSchedule"), Taint("ssd:NoSchedule"), Label("dedicated", "database")))
			s.web(Toleration("ssd:NoSchedule"))
		},
		cause: event.CauseTaint, verified: []string{"Tolerate " + database + " and batch=true:NoExecute"},
		says: []string{`value: \"true\"`, "key: ssd", "add the nodeSelector dedicated"}, never: []string{"soft"},
	}, {
		name: "a toleration with the wrong effect is corrected",
		build: func(s *stage) {
			s.add(Node("db-1", Taint("dedicated=database:NoExecute")))
			s.web(Toleration(database), Toleration("example-key:NoSchedule"))
		},
		cause:    event.CauseTaint,
		verified: []string{"Tolerate dedicated=database:NoExecute", "Remove the taint dedicated=database:NoExecute from db-1"},
		says:     []string{"has the effect NoSchedule", "example-key, but no node", "evicts every pod"},
	}, {
		name: "the control plane is offered with a warning when there is no worker",
		build: func(s *stage) {
			s.add(Node("control-1", ControlPlane()))
			s.web(Toleration("node-role.kubernetes.io/master:NoSchedule"))
		},
		cause: event.CauseTaint,
		verified: []string{
			"Tolerate node-role.kubernetes.io/control-plane:NoSchedule",
			"Remove the taint node-role.kubernetes.io/control-plane:NoSchedule from control-1",
		},
		says: []string{"compete with the API server", "Add a worker", "renamed the taint"},
	}, {
		name: "the control plane is not offered beside a full worker",
		build: func(s *stage) {
			s.add(Node("control-1", ControlPlane()), Node("worker-1"))
			s.busy("worker-1", "cpu", "4")
			s.web(Request("cpu", "1"))
		},
		cause: event.CauseResource, says: []string{"worker-1 has none free"}, never: []string{"tolerations"},
	}, {
		name: "a life cycle taint is neither tolerated nor removed",
		build: func(s *stage) {
			s.add(Node("worker-1", Taint("ToBeDeletedByClusterAutoscaler=1766660000:NoSchedule")))
			s.web()
		},
		cause: event.CauseTaint, says: []string{"taint/ToBeDeletedByClusterAutoscaler:NoSchedule"}, never: []string{"tolerations", "kubectl taint"},
	}, {
		name: "a GPU node is not offered to a pod that uses no GPU",
		build: func(s *stage) {
			s.add(Node("gpu-1", Taint("nvidia.com/gpu:NoSchedule"), Allocatable("nvidia.com/gpu", "1")))
			s.web()
		},
		cause: event.CauseTaint, says: []string{"Request the device"}, never: []string{"tolerations"},
	}, {
		name: "a GPU pod is led to the GPU node alone",
		build: func(s *stage) {
			s.add(Node("gpu-1", Taint("nvidia.com/gpu:NoSchedule"), Allocatable("nvidia.com/gpu", "1")), Node("db-1", Taint(database)), Node("worker-1"))
			s.web(Request("nvidia.com/gpu", "1"), Limit("nvidia.com/gpu", "1"))
		},
		cause: event.CauseTaint, verified: []string{"Tolerate nvidia.com/gpu:NoSchedule"},
	}, {
		name: "the config can forbid a toleration",
		build: func(s *stage) {
			s.options.Taints.Known = []config.KnownTaint{{Key: "dedic*", Meaning: "the node is the database team's", Advice: "Ask for a pool of your own.", Tolerate: "never"}}
			s.add(Node("db-1", Taint(database)))
			s.web()
		},
		cause: event.CauseTaint, says: []string{"database team's", "Ask for a pool"}, never: []string{"tolerations"},
	}, {
		name: "hidden values appear nowhere",
		build: func(s *stage) {
			s.options.Taints.HideValues = true
			s.said = "0/1 nodes are available: 1 node(s) had untolerated taint {customer: acme}."
			s.add(Node("db-1", Taint("customer=acme:NoSchedule"), Label("customer", "acme")))
			s.web(Toleration("customer=other:NoSchedule"))
			s.event(s.pods[0], "FailedScheduling", "karpenter", "Failed to schedule pod, did not tolerate taint (taint=customer=acme:NoSchedule)")
		},
		cause: event.CauseTaint, verified: []string{"Tolerate customer:NoSchedule", "Remove the taint customer:NoSchedule from db-1"},
		says: []string{"operator: Exists", "There is no undo"}, never: []string{"acme"},
	}, {
		name: "a toleration that would not be enough comes with the second change",
		build: func(s *stage) {
			s.add(Node("db-1", Taint(database)))
			s.web(Request("cpu", "6"))
		},
		cause: event.CauseTaint,
		verified: []string{
			tolerateDatabase + ", and lower the cpu request from 6 to 4", untaintDatabase + ", and lower the cpu request from 6 to 4",
		},
		says: []string{"also in the way: too little free cpu"},
	}, {
		name: "a toleration that places only some replicas is not verified",
		build: func(s *stage) {
			s.add(Node("db-1", Taint(database), Allocatable("pods", "2")))
			s.deploy(Deployment("shop", "web", Replicas(3)), stuck, stuck, stuck)
		},
		cause: event.CauseTaint, says: []string{tolerateDatabase, "only 2 of 3 replicas", "resource (pods)"},
	}})
}

func TestCordonsAndHealth(t *testing.T) {
	check(t, []diagnosisCase{{
		name: "as few nodes are uncordoned as it takes",
		build: func(s *stage) {
			since := Edit(func(n *corev1.Node) { n.Spec.Taints[0].TimeAdded = new(metav1.NewTime(created)) })
			s.add(Node("control-1", ControlPlane()), Node("worker-1", Cordoned(), since), Node("worker-2", Cordoned()), Node("worker-3", Cordoned()))
			s.deploy(Deployment("shop", "web", Replicas(2), Request("cpu", "3")), stuck, stuck)
		},
		cause: event.CauseCordon, verified: []string{"Uncordon worker-1 and worker-2"}, says: []string{"since 2026-03-02 09:00 UTC"},
	}, {
		name: "a node that is not ready is to be repaired",
		build: func(s *stage) {
			s.add(Node("worker-1", NotReady()), Node("worker-2", Taint("node.kubernetes.io/disk-pressure:NoSchedule")))
			s.web()
		},
		cause: event.CauseNodeUnhealthy, says: []string{"Ready=False", "disk-pressure"}, never: []string{"tolerations", "kubectl taint"},
	}, {
		name:  "a cluster without nodes needs one",
		build: func(s *stage) { s.web() },
		cause: event.CauseNoNodes,
	}})
}

func affinityIn(key string, values ...string) Option {
	return PodSpec(func(spec *corev1.PodSpec) {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}}}
		if key == "metadata.name" {
			term = corev1.NodeSelectorTerm{MatchFields: term.MatchExpressions}
		}
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}},
		}}
	})
}

func TestSelectors(t *testing.T) {
	check(t, []diagnosisCase{{
		name: "a typo in a value is corrected",
		build: func(s *stage) {
			s.add(Node("worker-1", Label("disk", "ssd")), Node("worker-2", Label("disk", "hdd")))
			s.web(affinityIn("disk", "SSD"))
		},
		cause: event.CauseSelector, verified: []string{"Correct disk=SSD to disk=ssd"}, says: []string{"disk=hdd (1) and disk=ssd (1)"},
	}, {
		name: "a renamed label is corrected",
		build: func(s *stage) {
			s.add(Node("worker-1"))
			s.web(NodeSelector("beta.kubernetes.io/os", "linux"))
		},
		cause: event.CauseSelector, verified: []string{"Correct beta.kubernetes.io/os=linux to kubernetes.io/os=linux"},
	}, {
		name: "a missing label can be set on a worker",
		build: func(s *stage) {
			s.add(Node("a-control", ControlPlane()), Node("worker-1"))
			s.web(NodeSelector("disk", "ssd"))
		},
		cause: event.CauseSelector, verified: []string{"Label worker-1 with disk=ssd", "Drop the requirement disk=ssd"},
	}, {
		name: "another zone is no typo and its label is not ours to set",
		build: func(s *stage) {
			s.add(Node("worker-1", Zone("eu-west-1a")), Node("worker-2"))
			s.web(NodeSelector(corev1.LabelTopologyZone, "eu-west-1b"))
		},
		cause: event.CauseSelector, verified: []string{"Drop the requirement topology.kubernetes.io/zone=eu-west-1b"},
		never: []string{"kubectl label", "probably"},
	}})
}

func TestDelivery(t *testing.T) {
	tainted := func(s *stage) { s.add(Node("db-1", Taint(database))) }
	statefulSet := func(s *stage, edit Option) {
		set := StatefulSet("shop", "web", Replicas(2))
		set.Status.UpdateRevision = "web-1"
		template := *set.Spec.Template.DeepCopy()
		s.Put(set, edit)
		s.spawn(set, template, "web", []string{stuck}, Label(appsv1.ControllerRevisionHashLabelKey, "web-1"))
	}
	check(t, []diagnosisCase{{
		name: "a stuck StatefulSet pod is deleted too",
		build: func(s *stage) {
			tainted(s)
			statefulSet(s, Edit(func(set *appsv1.StatefulSet) {
				set.Spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
			}))
		},
		cause: event.CauseTaint, verified: []string{tolerateDatabase, untaintDatabase}, says: []string{"delete pod web-0", "partition: 0"},
	}, {
		name: "a StatefulSet that was already mended needs only its pod deleted",
		build: func(s *stage) {
			tainted(s)
			statefulSet(s, Edit(func(set *appsv1.StatefulSet) {
				Toleration(database)(set)
				set.Status.UpdateRevision = "web-2"
			}))
		},
		cause: event.CauseTaint, verified: []string{"Replace the stuck pods with ones from the current template", untaintDatabase},
	}, {
		name: "a StatefulSet without a partition would bring the old pod back",
		build: func(s *stage) {
			tainted(s)
			statefulSet(s, Edit(func(set *appsv1.StatefulSet) {
				Toleration(database)(set)
				set.Status.UpdateRevision, set.Spec.UpdateStrategy.Type = "web-2", appsv1.RollingUpdateStatefulSetStrategyType
			}))
		},
		cause: event.CauseTaint, verified: []string{"Replace the stuck pods with ones from the current template", untaintDatabase},
		says: []string{"partition: 0"},
	}, {
		name: "a partition keeps a template fix from the stuck pod",
		build: func(s *stage) {
			tainted(s)
			statefulSet(s, Edit(func(set *appsv1.StatefulSet) {
				set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
			}))
		},
		cause: event.CauseTaint, verified: []string{untaintDatabase},
	}, {
		name:  "a bare pod gets its toleration in place",
		build: func(s *stage) { tainted(s); s.pod(Pod("shop", "web", Toleration("other:NoSchedule")), stuck) },
		cause: event.CauseTaint, verified: []string{tolerateDatabase, untaintDatabase}, says: []string{"/spec/tolerations/-", "There is no undo"},
	}, {
		name: "the undo for a recreated pod takes it off its node",
		build: func(s *stage) {
			s.add(Node("a", Label("pool", "general")))
			s.pod(Pod("shop", "web", NodeSelector("pool", "generals")), stuck)
		},
		cause: event.CauseSelector, verified: []string{"Correct pool=generals to pool=general"}, says: []string{`\"nodeName\":null`},
	}, {
		name:  "a Job that never ran is recreated",
		build: func(s *stage) { tainted(s); s.job(Job("shop", "web"), stuck) },
		cause: event.CauseTaint, verified: []string{tolerateDatabase, untaintDatabase}, says: []string{"kubectl replace --force"},
	}, {
		name: "a Job that is at work is not deleted",
		build: func(s *stage) {
			tainted(s)
			s.job(Job("shop", "web", Replicas(2)), stuck, "db-1")
		},
		cause: event.CauseTaint, verified: []string{untaintDatabase}, never: []string{"kubectl replace"},
	}, {
		name: "a CronJob is patched and run again",
		build: func(s *stage) {
			tainted(s)
			cron := CronJob("shop", "web")
			s.add(cron)
			s.job(Job("shop", "web-2900", OwnedBy(cron)), stuck)
		},
		cause: event.CauseTaint, verified: []string{tolerateDatabase, untaintDatabase}, says: []string{"jobTemplate", "--from=cronjob/web"},
	}, {
		name: "a Helm release is told to change its source",
		build: func(s *stage) {
			tainted(s)
			s.web(Annotation("meta.helm.sh/release-name", "shop"))
		},
		cause: event.CauseTaint, verified: []string{tolerateDatabase, untaintDatabase}, says: []string{"the Helm release shop"},
	}, {
		name: "an operator would undo a patch so none is offered",
		build: func(s *stage) {
			tainted(s)
			s.web(func(o Object) {
				o.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Shop", Name: "main", Controller: new(true)}})
			})
		},
		cause: event.CauseTaint, verified: []string{untaintDatabase}, says: []string{"pod settings of Shop main"}, never: []string{"patch deployment"},
	}, {
		name: "a paused Deployment does not roll out a toleration",
		build: func(s *stage) {
			tainted(s)
			s.web(Edit(func(d *appsv1.Deployment) { d.Spec.Paused = true }))
		},
		cause: event.CauseTaint, verified: []string{untaintDatabase}, says: []string{"rollout resume"},
	}, {
		name: "a fix that is already rolling out needs no other",
		build: func(s *stage) {
			tainted(s)
			s.web()
			s.deploy(Deployment("shop", "web", Toleration(database)), untried)
			s.options.Now = created
		},
		cause: event.CauseTaint, says: []string{"Wait: the Deployment is replacing"},
	}})
}
