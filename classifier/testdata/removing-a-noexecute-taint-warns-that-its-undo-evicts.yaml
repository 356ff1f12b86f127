blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoExecute
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoExecute
    key: dedicated
    value: database
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node that the pod can use
  verified: false
groupKey: taint/dedicated=database:NoExecute
headline: it does not tolerate dedicated=database:NoExecute
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoExecute
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint dedicated=database:NoExecute
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoExecute
totalNodes: 1
why: db-1 would fit.
workarounds:
- actions:
  - untaint
  appliedBy: admin
  commands:
  - kubectl taint node db-1 dedicated=database:NoExecute-
  impact: none
  nodes:
  - db-1
  title: Remove the taint dedicated=database:NoExecute from db-1
  undo:
  - kubectl taint node db-1 dedicated=database:NoExecute
  verified: true
  warning: This opens db-1 to every workload. The undo restores a NoExecute taint,
    which evicts every pod there that does not tolerate it.
workload:
  kind: Deployment
  name: web
