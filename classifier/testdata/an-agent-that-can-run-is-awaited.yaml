autoscaler:
  expectedBy: "2026-03-02T09:08:00Z"
  name: Karpenter
  nodeComing: true
  pools:
  - payments
blockers:
- cause: taint
  detail: the pod does not tolerate the taint example.com/secrets-pending=true:NoSchedule,
    which means that the node is still starting up
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pools:
  - payments
  taint:
    effect: NoSchedule
    key: example.com/secrets-pending
    value: "true"
cause: taint
fixes:
- actions:
  - wait
  appliedBy: team
  detail: That usually takes one to four minutes.
  impact: none
  title: 'Wait: a node of the pool payments is starting'
  verified: false
groupKey: taint/example.com/secrets-pending:NoSchedule
headline: a node of the pool payments is starting
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: example.com/secrets-pending=true:NoSchedule
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pool: payments
obstacle: the taint example.com/secrets-pending:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: payments
severity: critical
summary: a node of the pool payments is starting; until then, the pod does not tolerate
  the taint example.com/secrets-pending=true:NoSchedule, which means that the node
  is still starting up
totalNodes: 1
why: Until then, the pod does not tolerate the taint example.com/secrets-pending=true:NoSchedule,
  which means that the node is still starting up.
workload:
  kind: Deployment
  name: web
