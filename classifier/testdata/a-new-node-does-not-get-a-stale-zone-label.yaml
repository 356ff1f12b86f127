blockers:
- cause: resource
  detail: the pod requests 1 cpu, and the only node of the pool general has none free
  nodeCount: 1
  nodes:
  - general-a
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
  commands:
  - kubectl describe node general-a
  detail: 'Nodes are filled by what pods request, not by what they use: look for requests
    far above usage, or scale something down.'
  impact: none
  title: Add a node, or make room on one
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - general-a
  pool: general
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 1 cpu, and the only node of the pool general has none free
totalNodes: 1
workload:
  kind: Deployment
  name: web
