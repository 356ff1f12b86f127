blockers:
- cause: pvc
  detail: the volume of the claim data needs a node with topology.kubernetes.io/zone=zone-c,
    and the pool general offers only topology.kubernetes.io/zone in (zone-a, zone-b)
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: taint
  detail: the pod does not tolerate the taint dedicated=archive:NoSchedule
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - archive
  taint:
    effect: NoSchedule
    key: dedicated
    value: archive
- cause: taint
  detail: the pod does not tolerate the taint dedicated=archive:NoSchedule of the
    pool archive
  newNode: true
  nodeCount: 0
  pools:
  - archive
  taint:
    effect: NoSchedule
    key: dedicated
    value: archive
cause: pvc
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/key","value":"topology.kubernetes.io/zone"},{"op":"add","path":"/spec/template/spec/requirements/0/values/2","value":"zone-c"}]'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Let the pool general use zone-c
  undo:
  - kubectl patch nodepool general --type=json -p '[{"op":"test","path":"/spec/template/spec/requirements/0/values/2","value":"zone-c"},{"op":"remove","path":"/spec/template/spec/requirements/0/values/2"}]'
  verified: true
  warning: The pool's other pods may then get such nodes too. Its present nodes stay.
groupKey: pvc/at/topology.kubernetes.io/zone=zone-c
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: taint
    subject: dedicated=archive:NoSchedule
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: archive
- failures:
  - cause: taint
    subject: dedicated=archive:NoSchedule
  newNode: true
  nodeCount: 0
  pool: archive
obstacle: the lack of a node with topology.kubernetes.io/zone=zone-c
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the volume of the claim data needs a node with topology.kubernetes.io/zone=zone-c,
  and the pool general offers only topology.kubernetes.io/zone in (zone-a, zone-b)
totalNodes: 1
workload:
  kind: Deployment
  name: web
