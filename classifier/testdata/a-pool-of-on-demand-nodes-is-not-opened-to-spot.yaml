blockers:
- cause: selector
  detail: the pod's nodeSelector asks for karpenter.sh/capacity-type=spot, and the
    pool general offers only karpenter.sh/capacity-type=on-demand
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: selector
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  impact: none
  title: Add a pool that offers karpenter.sh/capacity-type=spot
  verified: false
groupKey: selector/karpenter.sh/capacity-type=spot
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: karpenter.sh/capacity-type=spot
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the lack of a node with karpenter.sh/capacity-type=spot
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod's nodeSelector asks for karpenter.sh/capacity-type=spot, and the
  pool general offers only karpenter.sh/capacity-type=on-demand
totalNodes: 0
workload:
  kind: Deployment
  name: web
