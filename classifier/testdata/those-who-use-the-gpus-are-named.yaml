blockers:
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and gpu-1 has none free
  nodeCount: 1
  nodes:
  - gpu-1
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "2"
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and this node has none at all
  nodeCount: 1
  nodes:
  - worker-1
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
    like: gpu-1
    nodes: 1
  detail: The number comes from copies of gpu-1, with its DaemonSets.
  impact: none
  title: Add 1 node like gpu-1
  verified: false
groupKey: resource/nvidia.com/gpu
headline: the pod requests 1 nvidia.com/gpu, and gpu-1 has none free
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - gpu-1
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - worker-1
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 nvidia.com/gpu, and gpu-1 has none free; it is in use
  by a pod in the namespace other and the pod trainer
totalNodes: 2
why: It is in use by a pod in the namespace other and the pod trainer.
workload:
  kind: Deployment
  name: web
