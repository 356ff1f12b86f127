blockers:
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
    and too many of those on gpu-1 are in use
  nodeCount: 1
  nodes:
  - gpu-1
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
    and no ResourceSlice has one for worker-1
  nodeCount: 1
  nodes:
  - worker-1
cause: device
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: gpu-1
    nodes: 1
  detail: The number comes from copies of gpu-1, with its DaemonSets.
  impact: none
  title: Add 1 node like gpu-1
  verified: false
groupKey: device/class/gpu.example.com
headline: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
  and too many of those on gpu-1 are in use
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
notes:
- The scheduler preempts no pod for its devices, so a higher priority does not help.
obstacle: a shortage of devices of the class gpu.example.com
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the ResourceClaimTemplate gpus asks for 2 devices of the class gpu.example.com,
  and too many of those on gpu-1 are in use; one is held by a pod in the namespace
  other
totalNodes: 2
why: one is held by a pod in the namespace other.
workload:
  kind: Deployment
  name: web
