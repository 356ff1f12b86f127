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
    nodes: 2
    pool: general
  detail: It is set in the cloud, on the node group gke-prod-general-1a2b3c4d-grp.
    cluster-autoscaler then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Raise the maximum of the pool general from 1 to 3 nodes
  verified: false
  warning: The limit may be there to cap the bill.
groupKey: pool-limit/general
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
pendingPods: 2
pods:
- web-first-0
- web-first-1
pool: general
severity: critical
summary: the pool general is at its maximum of 1 node
totalNodes: 1
workload:
  kind: Deployment
  name: web
