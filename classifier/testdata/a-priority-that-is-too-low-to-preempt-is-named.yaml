blockers:
- cause: resource
  detail: the pod requests 1 cpu, and worker-1 has none free
  nodeCount: 1
  nodes:
  - worker-1
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: worker-1
    nodes: 1
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 1 node like worker-1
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
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
priority: 10
priorityClass: low
severity: critical
summary: the pod requests 1 cpu, and worker-1 has none free
totalNodes: 1
workload:
  kind: Deployment
  name: web
