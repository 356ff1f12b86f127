autoscaler:
  message: 'pod didn''t trigger scale-up: 1 max cluster cpu limit reached'
  name: cluster-autoscaler
  nodeComing: false
blockers:
- cause: pool-limit
  detail: 'cluster-autoscaler may not grow the cluster any further: max cluster cpu
    limit reached'
  newNode: true
  nodeCount: 0
  pools:
  - general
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
  appliedBy: admin
  commands:
  - kubectl -n kube-system get configmap cluster-autoscaler-status -o yaml
  impact: none
  title: Raise cluster-autoscaler's limits on the whole cluster
  verified: false
groupKey: pool-limit
namespace: shop
nodeGroups:
- failures:
  - cause: pool-limit
    subject: cluster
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
obstacle: cluster-autoscaler's limit on the cluster
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'cluster-autoscaler may not grow the cluster any further: max cluster cpu
  limit reached'
totalNodes: 1
workload:
  kind: Deployment
  name: web
