blockers:
- cause: resource
  detail: the pod requests 1 cpu, and general-b has none free
  nodeCount: 3
  nodes:
  - general-b
  - general-a
  - general-c
  pools:
  - general
  shortage:
    free: "0"
    requested: "1"
    resource: cpu
    total: "4"
- cause: pvc
  detail: the claim data-web-0 has the volume data-web-0, which only nodes with topology.kubernetes.io/zone=b
    can reach
  nodeCount: 2
  nodes:
  - general-a
  - general-c
  pools:
  - general
cause: resource
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    like: general-b
    nodes: 2
    pool: general
    zones:
      b: 1
      c: 1
  detail: The number comes from copies of general-b, with its DaemonSets.
  impact: none
  title: 'Add 2 nodes to the pool general: 1 in b and 1 in c'
  verified: false
groupKey: resource/cpu
namespace: shop
nodeGroups:
- failures:
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - general-b
  pool: general
- failures:
  - cause: resource
    subject: cpu
  - cause: pvc
    subject: data-web-0
  nodeCount: 2
  nodes:
  - general-a
  - general-c
  pool: general
notes:
- 'Nodes are filled by what pods request, not by what they use: look for requests
  far above usage, or scale something down.'
obstacle: a shortage of cpu
pendingPods: 1
pods:
- web-0
pool: general
severity: critical
summary: the pod requests 1 cpu, and general-b has none free
totalNodes: 3
workload:
  kind: StatefulSet
  name: web
