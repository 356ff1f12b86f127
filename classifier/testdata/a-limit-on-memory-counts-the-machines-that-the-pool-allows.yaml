blockers:
- cause: pool-limit
  detail: the pool general has reached its limit of 0 memory, with 0 in use
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "0"
    requested: 16Gi
    resource: memory
    total: "0"
cause: pool-limit
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"memory":"32Gi"}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: 'Raise the limits of the pool general: memory from 0 to 32Gi'
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"memory":"0"}}}'
  verified: true
  warning: The limit may be there to cap the bill.
groupKey: pool-limit/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-limit
    subject: memory
  newNode: true
  nodeCount: 0
  pool: general
notes:
- A pool's limit counts the whole capacity of its machines, not what pods request.
obstacle: the limit of the pool general
pendingPods: 2
pods:
- web-first-0
- web-first-1
pool: general
severity: critical
summary: the pool general has reached its limit of 0 memory, with 0 in use
totalNodes: 0
workload:
  kind: Deployment
  name: web
