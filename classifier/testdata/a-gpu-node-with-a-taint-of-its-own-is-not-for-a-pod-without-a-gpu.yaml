blockers:
- cause: taint
  detail: the pod does not tolerate the taint sku=gpu:NoSchedule
  nodeCount: 1
  nodes:
  - gpu-1
  taint:
    effect: NoSchedule
    key: sku
    value: gpu
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node that the pod can use
  verified: false
groupKey: taint/sku=gpu:NoSchedule
headline: it does not tolerate sku=gpu:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: sku=gpu:NoSchedule
  nodeCount: 1
  nodes:
  - gpu-1
obstacle: the taint sku=gpu:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: gpu-1 would fit, but the pod does not tolerate its taint sku=gpu:NoSchedule
totalNodes: 1
why: gpu-1 would fit.
workload:
  kind: Deployment
  name: web
