autoscaler:
  message: Failed to schedule pod, no instance type has enough resources
  name: Karpenter
  nodeComing: false
blockers:
- cause: resource
  detail: the pod requests 500 cpu, and Karpenter finds no machine that large for
    the pool general
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: resource
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"500m"}}}]}}}}'
  detail: No node comes near that size, so the unit is probably a mistake. Karpenter
    then adds to the pool general, and the cloud must still deliver the machines.
  impact: none
  pools:
  - general
  title: Correct the cpu request from 500 to 500m
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"500"}}}]}}}}'
  verified: true
  warning: If the pod really needs that much, it needs a larger node instead.
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: 500m
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  newNode: true
  nodeCount: 0
  pool: general
notes:
- The API does not show which machines the cloud offers. This rests on Karpenter starting
  none in the pool general, whose rules allow the pod.
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pod requests 500 cpu, and Karpenter finds no machine that large for the
  pool general
totalNodes: 0
workload:
  kind: Deployment
  name: web
