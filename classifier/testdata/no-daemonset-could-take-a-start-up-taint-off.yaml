blockers:
- cause: taint
  detail: a new node of the pool general keeps the start-up taint example.com/secrets-pending,
    and no DaemonSet looks like the agent that should remove it
  newNode: true
  nodeCount: 0
  pools:
  - general
  taint:
    effect: NoSchedule
    key: example.com/secrets-pending
    value: "true"
- cause: taint
  detail: the pod does not tolerate the taint example.com/secrets-pending=true:NoSchedule,
    which means that the node is still starting up
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pools:
  - general
  taint:
    effect: NoSchedule
    key: example.com/secrets-pending
    value: "true"
cause: taint
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl get daemonsets -A
  impact: none
  title: Install or repair the agent that should remove it
  verified: false
  warning: 'Do not tolerate or remove example.com/secrets-pending: the node is not
    ready for pods.'
groupKey: taint/example.com/secrets-pending:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: example.com/secrets-pending=true:NoSchedule
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pool: general
obstacle: the taint example.com/secrets-pending:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: a new node of the pool general keeps the start-up taint example.com/secrets-pending,
  and no DaemonSet looks like the agent that should remove it
totalNodes: 1
workload:
  kind: Deployment
  name: web
