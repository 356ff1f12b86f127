blockers:
- cause: resource
  detail: the pod requests 1 cpu, and 2 nodes of the pools general and payments have
    none free
  nodeCount: 2
  nodes:
  - general
  - payments
  pools:
  - general
  - payments
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: payments
    nodes: 1
    pool: payments
  detail: The number comes from copies of payments, with its DaemonSets.
  impact: none
  title: Add 1 node to the pool payments
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - general
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - payments
  pool: payments
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 1 cpu, and 2 nodes of the pools general and payments have
  none free
totalNodes: 2
workload:
  kind: Deployment
  name: web
