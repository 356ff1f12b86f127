blockers:
- cause: taint
  detail: the pod does not tolerate the taint nvidia.com/gpu:NoSchedule, which means
    that the node is kept for pods that use its GPUs
  nodeCount: 1
  nodes:
  - gpu-1
  taint:
    effect: NoSchedule
    key: nvidia.com/gpu
- cause: resource
  detail: the pod requests 1 nvidia.com/gpu, and these nodes have none at all
  nodeCount: 2
  nodes:
  - worker-1
  - db-1
  shortage:
    free: "0"
    requested: "1"
    resource: nvidia.com/gpu
    total: "0"
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"}]}}}}'
  impact: none
  nodes:
  - gpu-1
  title: Tolerate nvidia.com/gpu:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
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
- failures:
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - worker-1
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  - cause: resource
    subject: nvidia.com/gpu
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint nvidia.com/gpu:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: gpu-1 would fit, but the pod does not tolerate its taint nvidia.com/gpu:NoSchedule
totalNodes: 3
why: gpu-1 would fit.
workload:
  kind: Deployment
  name: web
