blockers:
- cause: pool-limit
  detail: the pool general is at its maximum of 1 node
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: nodes
    total: "1"
- cause: resource
  detail: the pod requests 3 cpu, and the only node of the pool general has only 500m
    free
  nodeCount: 1
  nodes:
  - gke-prod-general-1a2b3c4d-x7k2
  pools:
  - general
  shortage:
    free: 500m
    requested: "3"
    resource: cpu
    total: "4"
cause: pool-limit
fixes:
- actions:
  - change-pool
  - add-capacity
  appliedBy: admin
  capacity:
    like: gke-prod-general-1a2b3c4d-x7k2
    nodes: 1
    pool: general
  detail: It is set in the cloud, on the node group gke-prod-general-1a2b3c4d-grp.
    cluster-autoscaler then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Raise the maximum of the pool general from 1 to 2 nodes
  verified: false
  warning: The limit may be there to cap the bill. The pool general would take the
    pod, but cluster-autoscaler has written no status since 2026-03-02 09:01 UTC.
- actions:
  - investigate
  appliedBy: admin
  commands:
  - kubectl -n kube-system get configmap cluster-autoscaler-status -o yaml
  impact: none
  title: Check that cluster-autoscaler is running, and read its log
  verified: false
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl -n kube-system get configmap cluster-autoscaler-status -o yaml
  impact: none
  title: Raise the maximum size of the node group gke-prod-general-1a2b3c4d-grp
  verified: false
groupKey: pool-limit/general
headline: the pool general is at its maximum of 1 node
namespace: shop
nodeGroups:
- failures:
  - cause: pool-limit
    subject: nodes
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - gke-prod-general-1a2b3c4d-x7k2
  pool: general
obstacle: the limit of the pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pool general is at its maximum of 1 node; but cluster-autoscaler has
  written no status since 2026-03-02 09:01 UTC
totalNodes: 1
why: But cluster-autoscaler has written no status since 2026-03-02 09:01 UTC.
workload:
  kind: Deployment
  name: web
