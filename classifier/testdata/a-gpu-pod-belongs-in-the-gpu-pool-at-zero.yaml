blockers:
- cause: taint
  detail: the pod does not tolerate the taint nvidia.com/gpu=true:NoSchedule of the
    pool accelerated, which means that the node is kept for pods that use its GPUs
  newNode: true
  nodeCount: 0
  pools:
  - accelerated
  taint:
    effect: NoSchedule
    key: nvidia.com/gpu
    value: "true"
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and this node has none at all
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "0"
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and the pool general has no machines
    with that
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Equal","value":"true"}]}}}}'
  detail: Karpenter then adds to the pool accelerated, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - accelerated
  title: Tolerate nvidia.com/gpu=true:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  warning: No machine that holds 1 nvidia.com/gpu has been seen in the pool accelerated,
    and the API does not show the cloud's catalogue.
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Equal
            value: "true"
groupKey: taint/nvidia.com/gpu=true:NoSchedule
headline: it does not tolerate nvidia.com/gpu=true:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: nvidia.com/gpu=true:NoSchedule
  newNode: true
  nodeCount: 0
  pool: accelerated
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the taint nvidia.com/gpu=true:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: accelerated
severity: critical
summary: the pool accelerated would start a node, but the pod does not tolerate its
  taint nvidia.com/gpu=true:NoSchedule
totalNodes: 1
why: The pool accelerated would start a node.
workload:
  kind: Deployment
  name: web
