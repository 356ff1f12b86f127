blockers:
- cause: selector
  detail: the pod's node affinity asks for kubernetes.io/hostname notin (ip-10-0-0-1),
    and Karpenter starts no node for a pod that goes by nodes' names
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
  title: Select nodes by a label, not by name
  verified: false
groupKey: selector/shop/Deployment/web
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: kubernetes.io/hostname notin (ip-10-0-0-1)
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the node affinity of shop/Deployment/web
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod's node affinity asks for kubernetes.io/hostname notin (ip-10-0-0-1),
  and Karpenter starts no node for a pod that goes by nodes' names
totalNodes: 0
workload:
  kind: Deployment
  name: web
