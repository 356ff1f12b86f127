blockers:
- cause: pool-limit
  detail: the pool general has 8 of its limit of 12 cpu in use, which leaves too little
    for the machines that the pods need
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "4"
    requested: "4"
    resource: cpu
    total: "12"
- cause: resource
  detail: 'the pod requests 3 cpu, and the 2 nodes of the pool general are full: the
    most free is 500m, of 1 in total'
  nodeCount: 2
  nodes:
  - ip-10-0-0-1
  - ip-10-0-0-2
  pools:
  - general
  shortage:
    free: 500m
    requested: "3"
    resource: cpu
    total: "4"
cause: pool-limit
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"20","memory":"80Gi"}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: 'Raise the limits of the pool general: cpu from 12 to 20 and memory from
    48Gi to 80Gi'
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"12","memory":"48Gi"}}}'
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
notes:
- A pool's limit counts the whole capacity of its machines, not what pods request.
obstacle: the limit of the pool general
pendingPods: 3
pods:
- web-first-0
- web-first-1
- web-first-2
pool: general
severity: critical
summary: the pool general has 8 of its limit of 12 cpu in use, which leaves too little
  for the machines that the pods need
totalNodes: 2
workload:
  kind: Deployment
  name: web
