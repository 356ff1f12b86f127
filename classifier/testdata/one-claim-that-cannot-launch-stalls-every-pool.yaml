blockers:
- cause: pool-unhealthy
  detail: 'a machine of the pool ledger does not launch, and until it does Karpenter
    starts none in any pool: VCPULimitExceeded: You have requested more vCPU capacity
    than your limit'
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: taint
  detail: the pod does not tolerate the taint dedicated=ledger:NoSchedule of the pool
    ledger
  newNode: true
  nodeCount: 0
  pools:
  - ledger
  taint:
    effect: NoSchedule
    key: dedicated
    value: ledger
cause: pool-unhealthy
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl describe nodeclaim ledger-00000
  detail: 'Deleting the NodeClaim does not help: Karpenter makes another.'
  impact: none
  title: Remove what keeps the pool ledger from launching, or take that pool out of
    use
  verified: false
groupKey: pool-unhealthy/ledger
namespace: shop
nodeGroups:
- failures:
  - cause: pool-unhealthy
    subject: launch
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: taint
    subject: dedicated=ledger:NoSchedule
  - cause: pool-unhealthy
    subject: launch
  newNode: true
  nodeCount: 0
  pool: ledger
obstacle: the unhealthy pool ledger
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'a machine of the pool ledger does not launch, and until it does Karpenter
  starts none in any pool: VCPULimitExceeded: You have requested more vCPU capacity
  than your limit'
totalNodes: 0
workload:
  kind: Deployment
  name: web
