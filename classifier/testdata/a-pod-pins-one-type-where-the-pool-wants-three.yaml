blockers:
- cause: selector
  detail: the pool general has minValues 3 on node.kubernetes.io/instance-type, and
    the pod leaves it fewer to choose from
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: selector
fixes:
- actions:
  - relax-placement
  appliedBy: team
  detail: Select by size or category instead of by name.
  impact: none
  title: Let the pod run on at least 3 values of node.kubernetes.io/instance-type
  verified: false
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  detail: It is there so that the pool has other machines to fall back on when one
    type runs out.
  impact: none
  title: Lower the minValues of the pool general, or add a pool for this type
  verified: false
groupKey: selector/min-values/general
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: minValues of node.kubernetes.io/instance-type
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the minValues of the pool general
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pool general has minValues 3 on node.kubernetes.io/instance-type, and
  the pod leaves it fewer to choose from
totalNodes: 0
workload:
  kind: Deployment
  name: web
