blockers:
- cause: resource
  detail: 'a new node of the pool accelerated does not offer its nvidia.com/gpu: the
    DaemonSet kube-system/nvidia-device-plugin, which should advertise it, has no
    pod there, as it does not tolerate dedicated=ml:NoSchedule'
  newNode: true
  nodeCount: 0
  pools:
  - accelerated
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and this node has none at all
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pools:
  - accelerated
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
  - kubectl -n kube-system patch daemonset nvidia-device-plugin --type=json -p '[{"op":"add","path":"/spec/template/spec/tolerations","value":[]},{"op":"add","path":"/spec/template/spec/tolerations/-","value":{"key":"dedicated","operator":"Equal","value":"ml","effect":"NoSchedule"}}]'
  impact: none
  title: Let the DaemonSet nvidia-device-plugin tolerate dedicated=ml:NoSchedule
  undo:
  - kubectl -n kube-system patch daemonset nvidia-device-plugin --type=json -p '[{"op":"test","path":"/spec/template/spec/tolerations/0/key","value":"dedicated"},{"op":"remove","path":"/spec/template/spec/tolerations/0"}]'
  verified: false
  warning: This restarts its pods on every node.
groupKey: resource/nvidia.com/gpu
headline: a new node of the pool accelerated does not offer its nvidia.com/gpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - ip-10-0-1-1
  pool: accelerated
notes:
- No object says which agent that is. unpend goes by the DaemonSets' names and tolerations.
obstacle: a shortage of nvidia.com/gpu
pendingPods: 1
pods:
- web-first-0
pool: accelerated
severity: critical
summary: 'a new node of the pool accelerated does not offer its nvidia.com/gpu: the
  DaemonSet kube-system/nvidia-device-plugin, which should advertise it, has no pod
  there, as it does not tolerate dedicated=ml:NoSchedule'
totalNodes: 1
why: The DaemonSet kube-system/nvidia-device-plugin, which should advertise it, has
  no pod there, as it does not tolerate dedicated=ml:NoSchedule.
workload:
  kind: Deployment
  name: web
