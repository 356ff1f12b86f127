blockers:
- cause: pool-unhealthy
  detail: the pool general would take the pod, but Karpenter has not asked for a node
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: resource
  detail: the pod requests 1 cpu, and the only node of the pool general has only 100m
    free
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: 100m
    requested: "1"
    resource: cpu
    total: "4"
cause: pool-unhealthy
fixes:
- actions:
  - investigate
  appliedBy: admin
  commands:
  - kubectl describe nodepool general
  impact: none
  title: Check that Karpenter is running, and read its log
  verified: false
groupKey: pool-unhealthy/idle
namespace: shop
nodeGroups:
- failures:
  - cause: pool-unhealthy
    subject: idle
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: an autoscaler that adds no node
pendingPods: 1
pods:
- web-first-0
pool: general
severity: critical
summary: the pool general would take the pod, but Karpenter has not asked for a node
totalNodes: 1
workload:
  kind: Deployment
  name: web
