blockers:
- cause: taint
  detail: the pod does not tolerate the taint customer:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: customer
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node that the pod can use
  verified: false
groupKey: taint/customer:NoSchedule
headline: it does not tolerate customer:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: customer:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint customer:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint customer:NoSchedule
totalNodes: 1
why: db-1 would fit.
workarounds:
- actions:
  - untaint
  appliedBy: admin
  commands:
  - kubectl taint node db-1 customer:NoSchedule-
  impact: none
  nodes:
  - db-1
  title: Remove the taint customer:NoSchedule from db-1
  verified: true
  warning: 'This opens db-1 to every workload. There is no undo, as taint values are
    hidden here: note the value first.'
workload:
  kind: Deployment
  name: web
