blockers:
- cause: resource
  detail: the pod requests 6 cpu, more than worker-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- appliedBy: admin
  detail: More nodes of the present size would not help.
  title: Add a node with more than 6 cpu, or request less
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
notes:
- 'Nobody wrote the cpu request of container app: a limit without a request is also
  the request.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
summary: the pod requests 6 cpu, more than worker-1 has at all (4 cpu)
totalNodes: 1
workload:
  kind: Deployment
  name: web
