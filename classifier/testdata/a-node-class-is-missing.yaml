blockers:
- cause: pool-unhealthy
  detail: 'Karpenter does not use the pool general: its EC2NodeClass default does
    not exist'
  newNode: true
  nodeCount: 0
  pools:
  - general
cause: pool-unhealthy
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl get ec2nodeclass.karpenter.k8s.aws
  impact: none
  title: Create the EC2NodeClass default, or correct the pool's nodeClassRef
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
obstacle: the unhealthy pool general
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: 'Karpenter does not use the pool general: its EC2NodeClass default does not
  exist'
totalNodes: 0
workload:
  kind: Deployment
  name: web
