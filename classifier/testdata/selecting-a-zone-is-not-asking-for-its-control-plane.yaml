blockers:
- cause: taint
  detail: the pod does not tolerate the taint node-role.kubernetes.io/control-plane:NoSchedule,
    which means that the node is kept for the control plane
  nodeCount: 1
  nodes:
  - control-1
  taint:
    effect: NoSchedule
    key: node-role.kubernetes.io/control-plane
- cause: selector
  detail: the pod's nodeSelector asks for topology.kubernetes.io/zone=b; this node
    has topology.kubernetes.io/zone=a (1)
  nodeCount: 1
  nodes:
  - worker-1
cause: taint
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a worker node
  verified: false
groupKey: taint/node-role.kubernetes.io/control-plane:NoSchedule
headline: it does not tolerate node-role.kubernetes.io/control-plane:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: node-role.kubernetes.io/control-plane:NoSchedule
  nodeCount: 1
  nodes:
  - control-1
- failures:
  - cause: selector
    subject: topology.kubernetes.io/zone=b
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the taint node-role.kubernetes.io/control-plane:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: control-1 would fit, but the pod does not tolerate its taint node-role.kubernetes.io/control-plane:NoSchedule
totalNodes: 2
why: control-1 would fit.
workload:
  kind: Deployment
  name: web
