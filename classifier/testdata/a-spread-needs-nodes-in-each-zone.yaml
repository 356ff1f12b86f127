blockers:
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
    like: general-a
    nodes: 3
    pool: general
    zones:
      a: 1
      b: 1
      c: 1
  detail: The number comes from copies of general-a, with its DaemonSets.
  impact: none
  title: 'Add 3 nodes to the pool general: 1 in a, 1 in b and 1 in c'
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 3
  nodes:
  - general-a
  - general-b
  - general-c
  pool: general
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 6
pods:
- web-first-0
- web-first-1
- web-first-2
- web-first-3
- web-first-4
- web-first-5
pool: general
severity: critical
summary: the pod requests 1 cpu, and the 3 nodes of the pool general have none free
totalNodes: 3
workload:
  kind: Deployment
  name: web
