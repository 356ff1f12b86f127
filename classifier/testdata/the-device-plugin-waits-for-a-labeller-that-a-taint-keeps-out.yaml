blockers:
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and these nodes have none at all
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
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
  - kubectl -n gpus patch daemonset node-feature-discovery --type=json -p '[{"op":"add","path":"/spec/template/spec/tolerations","value":[]},{"op":"add","path":"/spec/template/spec/tolerations/-","value":{"key":"nvidia.com/gpu","operator":"Equal","value":"true","effect":"NoSchedule"}}]'
  impact: none
  title: Let the DaemonSet node-feature-discovery tolerate nvidia.com/gpu=true:NoSchedule
  undo:
  - kubectl -n gpus patch daemonset node-feature-discovery --type=json -p '[{"op":"test","path":"/spec/template/spec/tolerations/0/key","value":"nvidia.com/gpu"},{"op":"remove","path":"/spec/template/spec/tolerations/0"}]'
  verified: false
  warning: This restarts its pods on every node.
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
headline: gpu-1 offers no nvidia.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 2
  nodes:
  - gpu-1
  - worker-1
notes:
- A taint or a label says that the device is there, but no device plugin has advertised
  it.
- No object says which DaemonSet is the plugin. unpend goes by their names.
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'gpu-1 offers no nvidia.com/gpu: its device plugin, the DaemonSet gpus/nvidia-device-plugin,
  has no pod there, as it selects has-gpu=true; node-feature-discovery, which probably
  sets that label, has no pod there, as it does not tolerate nvidia.com/gpu=true:NoSchedule'
totalNodes: 2
why: Its device plugin, the DaemonSet gpus/nvidia-device-plugin, has no pod there,
  as it selects has-gpu=true; node-feature-discovery, which probably sets that label,
  has no pod there, as it does not tolerate nvidia.com/gpu=true:NoSchedule.
workload:
  kind: Deployment
  name: web
