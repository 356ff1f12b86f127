blockers:
- cause: pod-affinity
  detail: the pod cache on worker-1 has an anti-affinity that keeps pods with app=web
    out of its node, which rules out worker-1
  nodeCount: 1
  nodes:
  - worker-1
cause: pod-affinity
fixes:
- appliedBy: team
  detail: The rule is the neighbour's, so no change to this pod's affinity helps.
  title: Ask that pod's owner to narrow its anti-affinity, or add a node
  verified: false
groupKey: pod-affinity/shop/Pod/cache
namespace: shop
nodeGroups:
- failures:
  - cause: pod-affinity
    subject: kubernetes.io/hostname
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the anti-affinity of shop/Pod/cache
pendingPods: 1
pods:
- web-first-0
summary: the pod cache on worker-1 has an anti-affinity that keeps pods with app=web
  out of its node, which rules out worker-1
totalNodes: 1
workload:
  kind: Deployment
  name: web
