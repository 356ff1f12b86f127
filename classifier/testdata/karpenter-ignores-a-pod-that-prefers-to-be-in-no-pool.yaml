blockers:
- cause: selector
  detail: the pod prefers !karpenter.sh/nodepool, which leaves no pool, so Karpenter
    ignores it
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  impact: none
  title: Remove the preference for !karpenter.sh/nodepool
  verified: false
groupKey: selector/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: '!karpenter.sh/nodepool'
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the node affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod prefers !karpenter.sh/nodepool, which leaves no pool, so Karpenter
  ignores it
totalNodes: 0
workload:
  kind: Deployment
  name: web
