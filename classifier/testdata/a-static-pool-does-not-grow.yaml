blockers:
- cause: pool-limit
  detail: 'the pool general is static: it keeps 2 nodes, whatever pods wait'
  newNode: true
  nodeCount: 0
  pools:
  - general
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
cause: pool-limit
fixes:
- actions:
  - change-pool
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"replicas":3}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - general
  title: Scale the pool general from 2 to 3 nodes
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"replicas":2}}'
  verified: false
  warning: The pool general is static, so Karpenter chooses its machines with no regard
    for the pod.
groupKey: pool-limit/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-limit
    subject: replicas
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
obstacle: the limit of the pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'the pool general is static: it keeps 2 nodes, whatever pods wait'
totalNodes: 2
workload:
  kind: Deployment
  name: web
