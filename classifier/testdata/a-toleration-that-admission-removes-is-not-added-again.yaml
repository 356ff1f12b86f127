blockers:
- addedBy:
    kind: Webhook
  cause: taint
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
fixes:
- actions:
  - change-admission
  appliedBy: admin
  commands:
  - kubectl get mutatingwebhookconfigurations
  detail: The template has it and the pod does not, so no change to the template helps.
  impact: none
  title: Find the webhook or policy that removes the pod's toleration for dedicated=database:NoSchedule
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
  - db-1
  pool: database
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: database
severity: critical
summary: the only node of the pool database would fit, but the pod does not tolerate
  its taint dedicated=database:NoSchedule
totalNodes: 1
why: The only node of the pool database would fit.
workload:
  kind: Deployment
  name: web
