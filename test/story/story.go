// Package story is a small cluster and five everyday ways to get stuck in it. The demo shows them, and the
// end-to-end tests check them. The scenes do not disturb each other, so they can be played in any order or at once.
package story

import (
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
)

// Scene is one Deployment that gets stuck.
type Scene struct {
	Cause           event.Cause
	Namespace, Name string
	// Plot says what happened, as the people involved would tell it.
	Plot string
	// Culprit is what the alert's first line must name.
	Culprit string
	// Objects get the Deployment stuck.
	Objects []objects.Object
	// Advice is set where the alert has no command to paste.
	Advice *Advice
}

// Advice is what an alert tells a person to do, and the commands that they would write to do it.
type Advice struct {
	Title    string
	Commands []string
}

// Setting describes Cluster.
const Setting = `control-plane
worker-1, worker-2   pool=general    16Gi of memory each
db-1                 pool=database   tainted dedicated=database:NoSchedule
batch-1              pool=batch      cordoned`

// Cluster gives the nodes and the storage.
func Cluster() []objects.Object {
	return []objects.Object{
		objects.Node("control-plane", objects.ControlPlane()),
		objects.Node("worker-1", objects.Label("pool", "general")),
		objects.Node("worker-2", objects.Label("pool", "general")),
		objects.Node("db-1", objects.Label("pool", "database"), objects.Taint("dedicated=database:NoSchedule")),
		objects.Node("batch-1", objects.Label("pool", "batch"), objects.Cordoned()),
		objects.StorageClass("fast-ssd"),
		objects.Volume("ssd-1", "fast-ssd"),
	}
}

const mendedClaim = `kubectl -n media create -f - <<'EOF'
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: photos}
spec: {storageClassName: fast-ssd, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
EOF`

// Scenes gives one scene for each of the five commonest causes.
func Scenes() []Scene {
	return []Scene{{
		Cause: event.CauseTaint, Namespace: "shop", Name: "orders", Culprit: "dedicated=database:NoSchedule",
		Plot:    "The shop team sends orders to the database pool, not knowing that it is tainted.",
		Objects: []objects.Object{objects.Deployment("shop", "orders", objects.Replicas(2), objects.NodeSelector("pool", "database"))},
	}, {
		Cause: event.CauseSelector, Namespace: "search", Name: "indexer", Culprit: "pool=genral",
		Plot:    "The search team deploys indexer with a typo in its node selector.",
		Objects: []objects.Object{objects.Deployment("search", "indexer", objects.NodeSelector("pool", "genral"))},
	}, {
		Cause: event.CauseResource, Namespace: "analytics", Name: "reports", Culprit: "20Gi",
		Plot:    "The analytics team gives reports more memory than any node has.",
		Objects: []objects.Object{objects.Deployment("analytics", "reports", objects.Request("memory", "20Gi"))},
	}, {
		Cause: event.CausePVC, Namespace: "media", Name: "gallery", Culprit: "storage class ssd",
		Plot: "The media team copies gallery from another cluster, where the storage class has another name.",
		Objects: []objects.Object{
			objects.Claim("media", "photos", "ssd"), objects.Deployment("media", "gallery", objects.Mount("photos")),
		},
		Advice: &Advice{
			Title:    "Recreate the claim with a storage class that exists",
			Commands: []string{"kubectl -n media delete pvc photos", mendedClaim},
		},
	}, {
		Cause: event.CauseCordon, Namespace: "billing", Name: "invoices", Culprit: "cordon",
		Plot:    "The billing team deploys invoices to the batch pool, which is still cordoned after maintenance.",
		Objects: []objects.Object{objects.Deployment("billing", "invoices", objects.NodeSelector("pool", "batch"))},
	}}
}
