blockers:
- cause: resource
  detail: the pod requests 9 cpu, more than any node that it could use has at all
    (the largest, worker-1, has 4)
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
cause: resource
fixes:
- appliedBy: admin
  detail: More nodes of the present size would not help.
  title: Add a node with more than 9 cpu, or request less
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
summary: the pod requests 9 cpu, more than any node that it could use has at all (the
  largest, worker-1, has 4)
totalNodes: 2
workload:
  kind: Deployment
  name: web
