blockers:
- cause: taint
  detail: the pod does not tolerate the taint node.cilium.io/agent-not-ready:NoSchedule,
    which means that the node is still starting up
  nodeCount: 1
  nodes:
  - worker-1
  taint:
    effect: NoSchedule
    key: node.cilium.io/agent-not-ready
cause: taint
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl -n kube-system patch daemonset cilium --type=json -p '[{"op":"add","path":"/spec/template/spec/tolerations","value":[]},{"op":"add","path":"/spec/template/spec/tolerations/-","value":{"key":"node.cilium.io/agent-not-ready","operator":"Exists","effect":"NoSchedule"}}]'
  impact: none
  title: Let the DaemonSet cilium tolerate node.cilium.io/agent-not-ready:NoSchedule
  undo:
  - kubectl -n kube-system patch daemonset cilium --type=json -p '[{"op":"test","path":"/spec/template/spec/tolerations/0/key","value":"node.cilium.io/agent-not-ready"},{"op":"remove","path":"/spec/template/spec/tolerations/0"}]'
  verified: false
  warning: 'This restarts its pods on every node. Do not tolerate or remove node.cilium.io/agent-not-ready:
    the node is not ready for pods.'
groupKey: taint/node.cilium.io/agent-not-ready:NoSchedule
headline: worker-1 keeps the start-up taint node.cilium.io/agent-not-ready
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: node.cilium.io/agent-not-ready:NoSchedule
  nodeCount: 1
  nodes:
  - worker-1
notes:
- No object says which agent that is. unpend goes by the DaemonSets' names and tolerations.
obstacle: the taint node.cilium.io/agent-not-ready:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'worker-1 keeps the start-up taint node.cilium.io/agent-not-ready: the DaemonSet
  kube-system/cilium, which should remove it, has no pod there, as it does not tolerate
  node.cilium.io/agent-not-ready:NoSchedule'
totalNodes: 1
why: The DaemonSet kube-system/cilium, which should remove it, has no pod there, as
  it does not tolerate node.cilium.io/agent-not-ready:NoSchedule.
workload:
  kind: Deployment
  name: web
