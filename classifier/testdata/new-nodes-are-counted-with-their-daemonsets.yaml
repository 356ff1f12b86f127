blockers:
- cause: resource
  detail: the pod requests 1 cpu, and the 2 nodes of the pool general have none free
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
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
    like: worker-1
    nodes: 3
    pool: general
    zone: a
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 3 nodes to the pool general, in a
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
  pool: general
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 7
pods:
- web-first-0
- web-first-1
- web-first-2
- web-first-3
- web-first-4
- web-first-5
- web-first-6
pool: general
severity: critical
summary: the pod requests 1 cpu, and the 2 nodes of the pool general have none free
totalNodes: 2
workload:
  kind: Deployment
  name: web
