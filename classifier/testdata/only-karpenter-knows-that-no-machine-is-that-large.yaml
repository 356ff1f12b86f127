autoscaler:
  message: no instance type has enough resources
  name: Karpenter
  nodeComing: false
blockers:
- cause: resource
  detail: the pod requests 40 cpu, and Karpenter finds no machine that large for the
    pool general
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: resource
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  detail: A machine must have more than the pod and the DaemonSets request, as the
    kubelet keeps some for itself.
  impact: none
  title: Allow larger machines in the pool general, or add a pool of them
  verified: false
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
summary: the pod requests 40 cpu, and Karpenter finds no machine that large for the
  pool general
totalNodes: 0
workload:
  kind: Deployment
  name: web
