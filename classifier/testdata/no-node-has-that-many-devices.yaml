blockers:
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 3 devices of the class gpu.example.com,
    and too few on gpu-1 qualify (at most 2 of that class on one node)
  nodeCount: 1
  nodes:
  - gpu-1
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 3 devices of the class gpu.example.com,
    and no ResourceSlice has one for worker-1
  nodeCount: 1
  nodes:
  - worker-1
cause: device
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node with 3 such devices, or ask for fewer
  verified: false
groupKey: device/class/gpu.example.com
namespace: shop
nodeGroups:
- failures:
  - cause: device
    subject: gpus
  nodeCount: 1
  nodes:
  - gpu-1
- failures:
  - cause: device
    subject: gpus
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of devices of the class gpu.example.com
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the ResourceClaimTemplate gpus asks for 3 devices of the class gpu.example.com,
  and too few on gpu-1 qualify (at most 2 of that class on one node)
totalNodes: 2
workload:
  kind: Deployment
  name: web
