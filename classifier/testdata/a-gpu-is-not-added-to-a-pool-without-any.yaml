blockers:
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and this node has none at all
  nodeCount: 1
  nodes:
  - worker-1
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "0"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      nvidia.com/gpu: "1"
    like: worker-1
    nodes: 1
  detail: 'More nodes like worker-1 would not help: even empty, it cannot hold one
    pod. The size is what must be allocatable, with room for its DaemonSets.'
  impact: none
  title: Add 1 node with at least 1 nvidia.com/gpu
  verified: false
groupKey: resource/nvidia.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - worker-1
  pool: general
notes:
- No node that the pod could use lists nvidia.com/gpu, or has a taint or a label for
  it. If one has the device, its device plugin has never run there.
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 nvidia.com/gpu, which no node that it could use has at
  all
totalNodes: 1
workload:
  kind: Deployment
  name: web
