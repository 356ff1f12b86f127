blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  pools:
  - database
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
cause: taint
change:
  at: "2026-03-02T10:00:00Z"
  object:
    apiVersion: v1
    kind: Node
    name: worker-1
  summary: the pool general lost 1 node
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  detail: The other nodes are reserved for something else.
  impact: none
  title: Scale the pool general up again
  verified: false
groupKey: taint/dedicated=database:NoSchedule
headline: the nodes that the pod belongs on are gone
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  pool: database
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-0
pool: general
severity: critical
summary: the nodes that the pod belongs on are gone, and it does not tolerate the
  taint dedicated=database:NoSchedule on the only node of the pool database
totalNodes: 1
why: It does not tolerate the taint dedicated=database:NoSchedule on the only node
  of the pool database.
workload:
  kind: Deployment
  name: web
