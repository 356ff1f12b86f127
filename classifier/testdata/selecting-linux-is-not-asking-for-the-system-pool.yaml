blockers:
- cause: taint
  detail: the pod does not tolerate the taint CriticalAddonsOnly=true:NoSchedule,
    which means that the node is kept for the cluster's own add-ons
  nodeCount: 1
  nodes:
  - system-1
  taint:
    effect: NoSchedule
    key: CriticalAddonsOnly
    value: "true"
- cause: selector
  detail: the pod's nodeSelector asks for kubernetes.io/os=linux; this node has kubernetes.io/os=windows
    (1)
  nodeCount: 1
  nodes:
  - win-1
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node pool for applications
  verified: false
groupKey: taint/CriticalAddonsOnly=true:NoSchedule
headline: it does not tolerate CriticalAddonsOnly=true:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: CriticalAddonsOnly=true:NoSchedule
  nodeCount: 1
  nodes:
  - system-1
- failures:
  - cause: selector
    subject: kubernetes.io/os=linux
  nodeCount: 1
  nodes:
  - win-1
obstacle: the taint CriticalAddonsOnly=true:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: system-1 would fit, but the pod does not tolerate its taint CriticalAddonsOnly=true:NoSchedule
totalNodes: 2
why: system-1 would fit.
workload:
  kind: Deployment
  name: web
