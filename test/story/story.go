// Package story is a small cluster and five everyday ways to get stuck in it. The demo shows them, and the end-to-end
// tests check them. The cases are independent, so they can run in any order or at once.
package story

import (
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
)

// Case is one Deployment that gets stuck.
type Case struct {
	Cause           event.Cause
	Namespace, Name string
	// Description says what happened, as the people involved would tell it.
	Description string
	// Blocker is what the alert's first line must name.
	Blocker string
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

// ClusterSummary describes Cluster for the demo.
const ClusterSummary = `control-plane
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

// largerNode stands in for a machine that joins the cluster.
const largerNode = `kubectl create -f - <<'EOF'
apiVersion: v1
kind: Node
metadata: {name: worker-3, labels: {pool: general}}
status: {capacity: {cpu: 4, memory: 32Gi, pods: 110}, conditions: [{type: Ready, status: "True"}]}
EOF`

// Cases gives one case for each of the five commonest causes.
func Cases() []Case {
	return []Case{{
		Cause: event.CauseTaint, Namespace: "shop", Name: "orders", Blocker: "dedicated=database:NoSchedule",
		Description: "The shop team sends orders to the database pool, not knowing that it is tainted.",
		Objects: []objects.Object{objects.Deployment("shop", "orders", objects.Replicas(2),
			objects.NodeSelector("pool", "database"))},
	}, {
		Cause: event.CauseSelector, Namespace: "search", Name: "indexer", Blocker: "pool=genral",
		Description: "The search team deploys indexer with a typo in its node selector.",
		Objects:     []objects.Object{objects.Deployment("search", "indexer", objects.NodeSelector("pool", "genral"))},
	}, {
		Cause: event.CauseResource, Namespace: "analytics", Name: "reports", Blocker: "20Gi",
		Description: "The analytics team gives reports more memory than any node has.",
		Objects:     []objects.Object{objects.Deployment("analytics", "reports", objects.Request("memory", "20Gi"))},
		Advice:      &Advice{Title: "Add 1 node with at least 20Gi memory", Commands: []string{largerNode}},
	}, {
		Cause: event.CausePVC, Namespace: "media", Name: "gallery", Blocker: "storage class ssd",
		Description: "The media team copies gallery from another cluster, where the storage class has another name.",
		Objects: []objects.Object{
			objects.Claim("media", "photos", "ssd"), objects.Deployment("media", "gallery", objects.Mount("photos")),
		},
		Advice: &Advice{
			Title:    "Recreate the claim with a storage class that exists",
			Commands: []string{"kubectl -n media delete pvc photos", mendedClaim},
		},
	}, {
		Cause: event.CauseCordon, Namespace: "billing", Name: "invoices", Blocker: "cordon",
		Description: "The billing team deploys invoices to the batch pool, which is still cordoned after maintenance.",
		Objects:     []objects.Object{objects.Deployment("billing", "invoices", objects.NodeSelector("pool", "batch"))},
	}}
}
