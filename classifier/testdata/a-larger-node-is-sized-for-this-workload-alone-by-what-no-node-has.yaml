blockers:
- cause: resource
  detail: the pod requests 20000Mi memory, more than any of the 3 nodes of the pool
    general has at all (at most 16Gi)
  nodeCount: 3
  nodes:
  - general-a
  - general-b
  - general-c
  pools:
  - general
  shortage:
    free: 16Gi
    requested: 20000Mi
    resource: memory
    total: 16Gi
- cause: resource
  detail: the pod requests 1 cpu, and the 3 nodes of the pool general have none free
  nodeCount: 3
  nodes:
  - general-a
  - general-b
  - general-c
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      memory: 20Gi
    like: general-a
    nodes: 1
    pool: general
    withoutRivals: true
  detail: 'More nodes like general-a would not help: even empty, it cannot hold one
    pod. The size is what must be allocatable, with room for its DaemonSets.'
  impact: none
  rivals: 1
  title: Add 1 node with at least 20Gi memory to the pool general
  verified: false
  warning: 'That is for this workload alone: 1 other Pending pod may take the new
    room first.'
groupKey: resource/memory
headline: the pod requests 20000Mi memory, more than any of the 3 nodes of the pool
  general has at all (at most 16Gi)
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  - cause: resource
    subject: memory
  nodeCount: 3
  nodes:
  - general-a
  - general-b
  - general-c
  pool: general
obstacle: a shortage of memory
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'the pod requests 20000Mi memory, more than any of the 3 nodes of the pool
  general has at all (at most 16Gi); also in the way: too little free cpu'
totalNodes: 3
why: 'Also in the way: too little free cpu.'
workload:
  kind: Deployment
  name: web
