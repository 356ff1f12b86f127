blockers:
- cause: taint
  detail: the pod does not tolerate the taint nvidia.com/gpu:NoSchedule, which means
    that the node is kept for pods that use its GPUs
  nodeCount: 1
  nodes:
  - gpu-1
  pools:
  - gpu
  taint:
    effect: NoSchedule
    key: nvidia.com/gpu
- cause: selector
  detail: the pod's nodeSelector asks for topology.kubernetes.io/zone=b; this node
    has topology.kubernetes.io/zone=a (1)
  nodeCount: 1
  nodes:
  - worker-1
cause: taint
fixes:
- actions:
  - correct
  appliedBy: admin
  detail: Otherwise add ordinary nodes.
  impact: none
  title: Request the device if the pod needs it
  verified: false
groupKey: taint/nvidia.com/gpu:NoSchedule
headline: it does not tolerate nvidia.com/gpu:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: nvidia.com/gpu:NoSchedule
  nodeCount: 1
  nodes:
  - gpu-1
  pool: gpu
- failures:
  - cause: selector
    subject: topology.kubernetes.io/zone=b
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the taint nvidia.com/gpu:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: gpu
severity: critical
summary: the only node of the pool gpu would fit, but the pod does not tolerate its
  taint nvidia.com/gpu:NoSchedule
totalNodes: 2
why: The only node of the pool gpu would fit.
workload:
  kind: Deployment
  name: web
