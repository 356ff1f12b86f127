blockers:
- cause: taint
  detail: 'a new node of the pool payments keeps the start-up taint example.com/secrets-pending:
    the DaemonSet vault/secrets-agent, which should remove it, has a pod there that
    is not Ready (CrashLoopBackOff)'
  newNode: true
  nodeCount: 0
  pools:
  - payments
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
  - payments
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
  - kubectl -n vault describe pod secrets-agent-x
  impact: none
  title: Repair the pod of secrets-agent on ip-10-0-1-1
  verified: false
  warning: 'Do not tolerate or remove example.com/secrets-pending: the node is not
    ready for pods.'
groupKey: taint/example.com/secrets-pending:NoSchedule
headline: a new node of the pool payments keeps the start-up taint example.com/secrets-pending
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: example.com/secrets-pending=true:NoSchedule
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pool: payments
notes:
- No object says which agent that is. unpend goes by the DaemonSets' names and tolerations.
obstacle: the taint example.com/secrets-pending:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: payments
severity: critical
summary: 'a new node of the pool payments keeps the start-up taint example.com/secrets-pending:
  the DaemonSet vault/secrets-agent, which should remove it, has a pod there that
  is not Ready (CrashLoopBackOff)'
totalNodes: 1
why: The DaemonSet vault/secrets-agent, which should remove it, has a pod there that
  is not Ready (CrashLoopBackOff).
workload:
  kind: Deployment
  name: web
