blockers:
- cause: taint
  detail: the pod does not tolerate the taint accelerator=true:NoSchedule
  nodeCount: 1
  nodes:
  - gpu-1
  taint:
    effect: NoSchedule
    key: accelerator
    value: "true"
- cause: device
  detail: the ResourceClaimTemplate gpus asks for 1 device of the class gpu.example.com,
    and no ResourceSlice has one for worker-1 and db-1
  nodeCount: 2
  nodes:
  - worker-1
  - db-1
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
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"accelerator","operator":"Equal","value":"true"}]}}}}'
  impact: none
  nodes:
  - gpu-1
  title: Tolerate accelerator=true:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: accelerator
            operator: Equal
            value: "true"
groupKey: taint/accelerator=true:NoSchedule
headline: it does not tolerate accelerator=true:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: accelerator=true:NoSchedule
  nodeCount: 1
  nodes:
  - gpu-1
- failures:
  - cause: device
    subject: gpus
  nodeCount: 1
  nodes:
  - worker-1
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  - cause: device
    subject: gpus
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint accelerator=true:NoSchedule
pendingPods: 2
pods:
- web-first-0
- web-first-1
severity: critical
summary: gpu-1 would fit, but the pod does not tolerate its taint accelerator=true:NoSchedule
totalNodes: 3
why: gpu-1 would fit.
workload:
  kind: Deployment
  name: web
