blockers:
- cause: resource
  detail: the pod requests 1 cpu, and 3 nodes of the pools accelerated, dotnet and
    general have none free
  nodeCount: 3
  nodes:
  - accelerated
  - dotnet
  - general
  pools:
  - accelerated
  - dotnet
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
    like: general
    nodes: 1
    pool: general
  detail: The number comes from copies of general, with its DaemonSets.
  impact: none
  title: Add 1 node to the pool general
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - accelerated
  pool: accelerated
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - dotnet
  pool: dotnet
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - general
  pool: general
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: accelerated
severity: critical
summary: the pod requests 1 cpu, and 3 nodes of the pools accelerated, dotnet and
  general have none free
totalNodes: 3
workload:
  kind: Deployment
  name: web
