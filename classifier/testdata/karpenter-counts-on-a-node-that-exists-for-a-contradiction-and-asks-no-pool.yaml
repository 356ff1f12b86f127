blockers:
- cause: selector
  detail: the pod's nodeSelector asks for tier=gold, which another of its requirements
    or preferences contradicts, so Karpenter counts on a node without that label
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for tier=gold; this node has no label tier
  nodeCount: 1
  nodes:
  - worker-1
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  detail: Karpenter reads the contradiction as a label that must be absent, finds
    or starts such a node, and then waits for good.
  impact: none
  title: Make the pod's nodeSelector and node affinity agree on tier
  verified: false
groupKey: selector/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: tier=gold
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: tier=gold
  nodeCount: 1
  nodes:
  - worker-1
notes:
- The API does not show which machines the cloud offers. This rests on Karpenter starting
  none in the pool general, whose rules allow the pod.
obstacle: the node affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod's nodeSelector asks for tier=gold, which another of its requirements
  or preferences contradicts, so Karpenter counts on a node without that label
totalNodes: 1
workload:
  kind: Deployment
  name: web
