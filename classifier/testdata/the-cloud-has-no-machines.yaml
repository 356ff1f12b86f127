blockers:
- cause: pool-unhealthy
  detail: 'the cloud has no machines for the pool general: InsufficientInstanceCapacity
    in zone-a'
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: pool-unhealthy
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  detail: Karpenter keeps trying meanwhile.
  impact: none
  title: Allow more instance types, zones or capacity types in the pool general
  verified: false
groupKey: pool-unhealthy/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-unhealthy
    subject: capacity
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the unhealthy pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'the cloud has no machines for the pool general: InsufficientInstanceCapacity
  in zone-a'
totalNodes: 0
workload:
  kind: Deployment
  name: web
