blockers:
- cause: resource
  detail: the pod requests 3 cpu, and ash has only 1 free
  nodeCount: 1
  nodes:
  - ash
  shortage:
    free: "1"
    requested: "3"
    resource: cpu
    total: "4"
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  commands:
  - kubectl describe node ash
  detail: 'Nodes are filled by what pods request, not by what they use: look for requests
    far above usage, or scale something down.'
  impact: none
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
  - ash
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-1
severity: warning
summary: the pod requests 3 cpu, and ash has only 1 free
totalNodes: 1
unchecked:
- The pods name the scheduler batch, which has placed none of them. So no fix is verified.
workload:
  kind: StatefulSet
  name: web
