blockers:
- cause: selector
  detail: the pod's nodeSelector asks for workload=batch, and the nodes of the pool
    general have no label workload
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for workload=batch; this node has no label workload
  nodeCount: 1
  nodes:
  - worker-1
  pools:
  - general
cause: selector
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl -n kube-system get configmap cluster-autoscaler-status -o yaml
  impact: none
  title: Add a pool that offers workload=batch
  verified: false
groupKey: selector/workload=batch
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: workload=batch
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: workload=batch
  nodeCount: 1
  nodes:
  - worker-1
  pool: general
obstacle: the lack of a node with workload=batch
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod's nodeSelector asks for workload=batch, and the nodes of the pool
  general have no label workload
totalNodes: 1
workload:
  kind: Deployment
  name: web
