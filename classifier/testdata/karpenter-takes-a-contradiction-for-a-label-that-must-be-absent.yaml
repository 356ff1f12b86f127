blockers:
- cause: selector
  detail: the pod's nodeSelector asks for team=search, which another of its requirements
    or preferences contradicts, so Karpenter counts on a node without that label
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's node affinity asks for team=analytics, and the pool search offers
    only team=search
  newNode: true
  nodeCount: 0
  pools:
  - search
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  detail: Karpenter reads the contradiction as a label that must be absent, finds
    or starts such a node, and then waits for good.
  impact: none
  title: Make the pod's nodeSelector and node affinity agree on team
  verified: false
groupKey: selector/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: team=search
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: team=analytics
  newNode: true
  nodeCount: 0
  pool: search
obstacle: the node affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod's nodeSelector asks for team=search, which another of its requirements
  or preferences contradicts, so Karpenter counts on a node without that label
totalNodes: 0
workload:
  kind: Deployment
  name: web
