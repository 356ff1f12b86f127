blockers:
- cause: selector
  detail: the pod's node affinity asks for tier, which Karpenter overlooks beside
    a NotIn, so it counts on a node without that label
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
  title: Ask for tier with In, and the values that the pod accepts
  verified: false
groupKey: selector/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: tier
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the node affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod's node affinity asks for tier, which Karpenter overlooks beside a
  NotIn, so it counts on a node without that label
totalNodes: 0
workload:
  kind: Deployment
  name: web
