blockers:
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
cause: resource
fixes:
- appliedBy: admin
  commands:
  - kubectl describe node worker-1
  detail: 'Nodes are filled by what pods request, not by what they use: look for requests
    far above usage, or scale something down.'
  title: Add a node, or make room on one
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
- 'The pod''s priority class is low (10). Preemption does not help: no pod on these
  nodes has a lower priority.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
summary: the pod requests 1 cpu, and worker-1 has none free
totalNodes: 1
workload:
  kind: Deployment
  name: web
