blockers:
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and these nodes have none at all
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
  pools:
  - gpu
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "0"
cause: resource
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl describe node gpu-1
  detail: On a new node, the driver can take minutes to install.
  impact: none
  title: Check the device plugin for nvidia.com/gpu on the only node of the pool gpu
  verified: false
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
headline: the only node of the pool gpu offers no nvidia.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - gpu-1
  pool: gpu
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the only node of the pool gpu offers no nvidia.com/gpu: a taint or a label
  says that the device is there, but no device plugin has advertised it'
totalNodes: 2
why: A taint or a label says that the device is there, but no device plugin has advertised
  it.
workload:
  kind: Deployment
  name: web
