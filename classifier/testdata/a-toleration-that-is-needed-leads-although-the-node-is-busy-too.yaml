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
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and the only node of the pool gpu has
    none free
  nodeCount: 1
  nodes:
  - gpu-1
  pools:
  - gpu
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "1"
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
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"}]}}}}'
  impact: none
  title: Tolerate nvidia.com/gpu:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  warning: 'This is needed, but not enough: what remains is too little free nvidia.com/gpu
    on the only node of the pool gpu.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
- actions:
  - tolerate
  - add-capacity
  appliedBy: admin
  capacity:
    like: gpu-1
    nodes: 1
    pool: gpu
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"}]}}}}'
  detail: The number comes from copies of gpu-1, with its DaemonSets.
  impact: none
  title: Tolerate nvidia.com/gpu:NoSchedule, and add 1 node to the pool gpu
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
groupKey: taint/nvidia.com/gpu:NoSchedule
headline: the pod does not tolerate the taint nvidia.com/gpu:NoSchedule on the only
  node of the pool gpu
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: nvidia.com/gpu:NoSchedule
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
obstacle: the taint nvidia.com/gpu:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: gpu
severity: critical
summary: 'the pod does not tolerate the taint nvidia.com/gpu:NoSchedule on the only
  node of the pool gpu; also in the way: too little free nvidia.com/gpu'
totalNodes: 2
why: 'Also in the way: too little free nvidia.com/gpu.'
workload:
  kind: Deployment
  name: web
