blockers:
- cause: resource
  detail: the pod requests 1 cpu, and gpu-1 has none free
  nodeCount: 1
  nodes:
  - gpu-1
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
- cause: device
  detail: the ResourceClaim shared is in use, with devices that worker-1 cannot reach
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe node gpu-1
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
  - gpu-1
- failures:
  - cause: device
    subject: shared
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 cpu, and gpu-1 has none free
totalNodes: 2
workload:
  kind: Deployment
  name: web
