autoscaler:
  message: 'pod didn''t trigger scale-up: 1 max node group size reached'
  name: cluster-autoscaler
  nodeComing: false
blockers:
- cause: resource
  detail: the pod requests 1 cpu, and the only node of the pool general-v2 has none
    free
  nodeCount: 1
  nodes:
  - worker-1
  pools:
  - general-v2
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
    pool: general-v2
  detail: The number comes from copies of worker-1, with its DaemonSets.
  impact: none
  title: Add 1 node to the pool general-v2
  verified: false
groupKey: resource/cpu
headline: 'cluster-autoscaler adds no node: max node group size reached'
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - worker-1
  pool: general-v2
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-first-0
pool: general-v2
severity: critical
summary: the pod requests 1 cpu, and the only node of the pool general-v2 has none
  free
totalNodes: 1
why: The pod requests 1 cpu, and the only node of the pool general-v2 has none free.
workload:
  kind: Deployment
  name: web
