blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=ml:NoSchedule of the pool
    accelerated
  newNode: true
  nodeCount: 0
  pools:
  - accelerated
  taint:
    effect: NoSchedule
    key: dedicated
    value: ml
- cause: taint
  detail: the pod does not tolerate the taint CriticalAddonsOnly:NoSchedule of the
    pool system, which means that the node is kept for the cluster's own add-ons
  newNode: true
  nodeCount: 0
  pools:
  - system
  taint:
    effect: NoSchedule
    key: CriticalAddonsOnly
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe nodepool accelerated
  impact: none
  title: Add a pool that the pod can use
  verified: false
groupKey: taint/dedicated=ml:NoSchedule
headline: it does not tolerate dedicated=ml:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=ml:NoSchedule
  newNode: true
  nodeCount: 0
  pool: accelerated
- failures:
  - cause: taint
    subject: CriticalAddonsOnly:NoSchedule
  newNode: true
  nodeCount: 0
  pool: system
obstacle: the taint dedicated=ml:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: accelerated
severity: critical
summary: the pool accelerated would start a node, but the pod does not tolerate its
  taint dedicated=ml:NoSchedule
totalNodes: 0
why: The pool accelerated would start a node.
workload:
  kind: Deployment
  name: web
