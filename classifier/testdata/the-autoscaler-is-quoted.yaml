autoscaler:
  message: 'pod didn''t trigger scale-up: 1 max node group size reached'
  name: cluster-autoscaler
  nodeComing: false
blockers:
- cause: resource
  detail: the pod requests 64 cpu, more than worker-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- appliedBy: admin
  detail: More nodes of the present size would not help.
  title: Add a node with more than 64 cpu, or request less
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
summary: the pod requests 64 cpu, more than worker-1 has at all (4 cpu)
totalNodes: 1
workload:
  kind: Deployment
  name: web
