autoscaler:
  message: 'pod triggered scale-up: [{aks-user-12345678-vmss 1->2 (max: 5)}]'
  name: cluster-autoscaler
  nodeComing: false
blockers:
- cause: pool-unhealthy
  detail: 'cluster-autoscaler has backed off from the pool user after a failed scale-up:
    OutOfResource: quota'
  newNode: true
  nodeCount: 0
  pools:
  - user
- cause: resource
  detail: the pod requests 1 cpu, and the only node of the pool user has only 100m
    free
  nodeCount: 1
  nodes:
  - aks-user-12345678-vmss000000
  pools:
  - user
  shortage:
    free: 100m
    requested: "1"
    resource: cpu
    total: "4"
cause: pool-unhealthy
fixes:
- actions:
  - repair
  appliedBy: admin
  commands:
  - kubectl -n kube-system get configmap cluster-autoscaler-status -o yaml
  detail: It is often a quota, or a zone that is out of machines. cluster-autoscaler
    tries again after 5 to 30 minutes.
  impact: none
  title: Find out why the cloud adds no machine to the node group aks-user-12345678-vmss
  verified: false
groupKey: pool-unhealthy/user
namespace: shop
nodeGroups:
- failures:
  - cause: pool-unhealthy
    subject: back-off
  newNode: true
  nodeCount: 0
  pool: user
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - aks-user-12345678-vmss000000
  pool: user
obstacle: the unhealthy pool user
pendingPods: 1
pods:
- web-first-0
pool: user
severity: critical
summary: 'cluster-autoscaler has backed off from the pool user after a failed scale-up:
  OutOfResource: quota'
totalNodes: 1
workload:
  kind: Deployment
  name: web
