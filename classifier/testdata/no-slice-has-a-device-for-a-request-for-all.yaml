blockers:
- cause: device
  detail: the ResourceClaimTemplate gpus asks for all devices of the class gpu.example.com,
    and no ResourceSlice has one for gpu-1 and worker-1
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
cause: device
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl get resourceslices
  detail: A driver that runs publishes a ResourceSlice.
  impact: none
  title: Check that the driver of gpu.example.com runs on a node with such a device
  verified: false
- actions:
  - add-capacity
  appliedBy: admin
  impact: none
  title: Add a node with devices of the class gpu.example.com
  verified: false
groupKey: device/class/gpu.example.com
namespace: shop
nodeGroups:
- failures:
  - cause: device
    subject: gpus
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
obstacle: a shortage of devices of the class gpu.example.com
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the ResourceClaimTemplate gpus asks for all devices of the class gpu.example.com,
  and no ResourceSlice has one for gpu-1 and worker-1
totalNodes: 2
workload:
  kind: Deployment
  name: web
