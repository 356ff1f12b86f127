blockers:
- cause: taint
  detail: 'a new node of the pool payments keeps the start-up taint example.com/secrets-pending:
    the DaemonSet vault/secrets-agent, which should remove it, has no pod there, as
    it does not tolerate team=payments:NoSchedule'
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
  - kubectl -n vault patch daemonset secrets-agent --type=json -p '[{"op":"add","path":"/spec/template/spec/tolerations/-","value":{"key":"team","operator":"Equal","value":"payments","effect":"NoSchedule"}}]'
  impact: none
  title: Let the DaemonSet secrets-agent tolerate team=payments:NoSchedule
  undo:
  - kubectl -n vault patch daemonset secrets-agent --type=json -p '[{"op":"test","path":"/spec/template/spec/tolerations/1/key","value":"team"},{"op":"remove","path":"/spec/template/spec/tolerations/1"}]'
  verified: false
  warning: 'This restarts its pods on every node. Do not tolerate or remove example.com/secrets-pending:
    the node is not ready for pods.'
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
  the DaemonSet vault/secrets-agent, which should remove it, has no pod there, as
  it does not tolerate team=payments:NoSchedule'
totalNodes: 1
why: The DaemonSet vault/secrets-agent, which should remove it, has no pod there,
  as it does not tolerate team=payments:NoSchedule.
workload:
  kind: Deployment
  name: web
