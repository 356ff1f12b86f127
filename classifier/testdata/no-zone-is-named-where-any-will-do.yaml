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
    nodes: 1
    pool: general
  detail: The number comes from copies of general-a, with its DaemonSets.
  impact: none
  title: Add 1 node to the pool general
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
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 1 cpu, and the 3 nodes of the pool general have none free
totalNodes: 3
workload:
  kind: Deployment
  name: web
