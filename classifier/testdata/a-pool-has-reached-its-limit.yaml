blockers:
- cause: pool-limit
  detail: the pool general has reached its limit of 8 cpu, with 8 in use
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "0"
    requested: "4"
    resource: cpu
    total: "8"
- cause: resource
  detail: 'the pod requests 2 cpu, and the 2 nodes of the pool general are full: the
    most free is 500m, of 1 in total'
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pools:
  - general
  shortage:
    free: 500m
    requested: "2"
    resource: cpu
    total: "4"
- cause: taint
  detail: the pod does not tolerate the taint workload=batch:NoSchedule of the pool
    batch
  newNode: true
  nodeCount: 0
  pools:
  - batch
  taint:
    effect: NoSchedule
    key: workload
    value: batch
cause: pool-limit
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"12"}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: 'Raise the limits of the pool general: cpu from 8 to 12'
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":8}}}'
  verified: true
  warning: The limit may be there to cap the bill.
groupKey: pool-limit/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-limit
    subject: cpu
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pool: general
- failures:
  - cause: taint
    subject: workload=batch:NoSchedule
  newNode: true
  nodeCount: 0
  pool: batch
notes:
- A pool's limit counts the whole capacity of its machines, not what pods request.
obstacle: the limit of the pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pool general has reached its limit of 8 cpu, with 8 in use
totalNodes: 2
workload:
  kind: Deployment
  name: web
