blockers:
- cause: cordon
  detail: worker-1 is cordoned
  nodeCount: 1
  nodes:
  - worker-1
cause: cordon
fixes:
- actions:
  - uncordon
  appliedBy: admin
  commands:
  - kubectl uncordon worker-1
  impact: none
  nodes:
  - worker-1
  title: Uncordon worker-1
  undo:
  - kubectl cordon worker-1
  verified: true
  warning: 'A node is cordoned on purpose: check that no maintenance or drain is under
    way.'
groupKey: cordon
headline: worker-1 would fit, but is cordoned
namespace: shop
nodeGroups:
- failures:
  - cause: cordon
    subject: cordoned
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the cordon on worker-1
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: worker-1 would fit, but is cordoned; a drain of worker-1 cannot finish, as
  the disruption budget other/quorum allows no eviction
totalNodes: 1
why: A drain of worker-1 cannot finish, as the disruption budget other/quorum allows
  no eviction.
workload:
  kind: Deployment
  name: web
