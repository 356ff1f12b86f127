autoscaler:
  message: 'Pod should schedule on: node/ip-10-0-0-1'
  name: Karpenter
  nodeComing: false
blockers:
- cause: pool-unhealthy
  detail: 'a machine of the pool general does not launch: Unauthorized'
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: resource
  detail: the pod requests 1 cpu, and the only node of the pool general has none free
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: pool-unhealthy
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl describe nodeclaim general-00000
  detail: 'Deleting the NodeClaim does not help: Karpenter makes another.'
  impact: none
  title: Remove what keeps the pool general from launching, or take that pool out
    of use
  verified: false
groupKey: pool-unhealthy/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-unhealthy
    subject: launch
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: the unhealthy pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'a machine of the pool general does not launch: Unauthorized'
totalNodes: 1
workload:
  kind: Deployment
  name: web
