blockers:
- cause: pool-limit
  detail: the pool general has reached its limit of 0 cpu, with 0 in use
  newNode: true
  nodeCount: 0
  pools:
  - general
  shortage:
    free: "0"
    requested: "4"
    resource: cpu
    total: "0"
cause: pool-limit
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"4"}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: 'Raise the limits of the pool general: cpu from 0 to 4'
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"0"}}}'
  verified: false
  warning: The limit may be there to cap the bill. What is left of the cpu limit of
    the pool general may be too little for the machines that it has.
groupKey: pool-limit/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-limit
    subject: cpu
  newNode: true
  nodeCount: 0
  pool: general
notes:
- A pool's limit counts the whole capacity of its machines, not what pods request.
obstacle: the limit of the pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pool general has reached its limit of 0 cpu, with 0 in use
totalNodes: 0
workload:
  kind: Deployment
  name: web
