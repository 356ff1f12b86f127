blockers:
- cause: resource
  detail: the pod requests 1 example.com/gpu, and this node has none at all
  nodeCount: 1
  nodes:
  - gpu-1
  shortage:
    free: "0"
    requested: "1"
    resource: example.com/gpu
    total: "0"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      example.com/gpu: "1"
    like: gpu-1
    nodes: 1
  detail: 'More nodes like gpu-1 would not help: even empty, it cannot hold one pod.
    The size is what must be allocatable, with room for its DaemonSets.'
  impact: none
  title: Add 1 node with at least 1 example.com/gpu
  verified: false
groupKey: resource/example.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: example.com/gpu
  nodeCount: 1
  nodes:
  - gpu-1
notes:
- No node that the pod could use lists example.com/gpu, or has a taint or a label
  for it. If one has the device, its device plugin has never run there.
obstacle: a shortage of example.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod requests 1 example.com/gpu, which no node that it could use has at
  all
totalNodes: 1
unchecked:
- A DeviceClass may serve example.com/gpu through DRA, and those could not be read.
  `kubectl get deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates
  -A -o yaml` would supply them.
workload:
  kind: Deployment
  name: web
