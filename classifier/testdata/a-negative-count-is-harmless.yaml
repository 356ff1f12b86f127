blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - worker-0000
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
cause: taint
fixes:
- actions:
  - wait
  appliedBy: team
  commands:
  - kubectl -n shop get pods
  detail: It goes on as its new pods become Ready.
  impact: none
  title: 'Wait: the StatefulSet is replacing these pods with ones that fit'
  verified: false
groupKey: taint/dedicated=database:NoSchedule
headline: it does not tolerate dedicated=database:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - worker-0000
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-0
severity: critical
summary: worker-0000 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 1
why: worker-0000 would fit.
workload:
  kind: StatefulSet
  name: web
