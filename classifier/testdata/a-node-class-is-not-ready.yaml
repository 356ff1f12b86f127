blockers:
- cause: pool-unhealthy
  detail: 'Karpenter does not use the pool general: its EC2NodeClass default is not
    ready (SubnetsReady=False)'
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: taint
  detail: the pod does not tolerate the taint CriticalAddonsOnly=true:NoSchedule,
    which means that the node is kept for the cluster's own add-ons
  nodeCount: 1
  nodes:
  - system-1
  taint:
    effect: NoSchedule
    key: CriticalAddonsOnly
    value: "true"
cause: pool-unhealthy
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl describe ec2nodeclass.karpenter.k8s.aws default
  impact: none
  title: Repair the EC2NodeClass default
  verified: false
groupKey: pool-unhealthy/general
namespace: shop
nodeGroups:
- failures:
  - cause: pool-unhealthy
    subject: not ready
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: taint
    subject: CriticalAddonsOnly=true:NoSchedule
  nodeCount: 1
  nodes:
  - system-1
obstacle: the unhealthy pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'Karpenter does not use the pool general: its EC2NodeClass default is not
  ready (SubnetsReady=False)'
totalNodes: 1
workload:
  kind: Deployment
  name: web
