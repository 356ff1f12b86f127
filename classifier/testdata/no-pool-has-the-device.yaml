blockers:
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and the pool general has no machines
    with that
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  impact: none
  title: Add a pool with nvidia.com/gpu
  verified: false
groupKey: resource/nvidia.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  newNode: true
  nodeCount: 0
  pool: general
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 nvidia.com/gpu, and the pool general has no machines with
  that
totalNodes: 0
workload:
  kind: Deployment
  name: web
