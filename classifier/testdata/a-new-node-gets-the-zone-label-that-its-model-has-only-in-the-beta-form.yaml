blockers:
- cause: pvc
  detail: the claim data has the volume disk, which only nodes with topology.kubernetes.io/zone=north
    can reach
  nodeCount: 1
  nodes:
  - elm
cause: pvc
fixes:
- actions:
  - add-capacity
  appliedBy: admin
  capacity:
    labels:
      topology.kubernetes.io/zone: north
    like: elm
    nodes: 1
    zone: north
  detail: There is no such node now, so the number assumes the size and the DaemonSets
    of elm.
  impact: none
  title: Add 1 node with topology.kubernetes.io/zone=north, in north
  verified: false
groupKey: pvc/at/topology.kubernetes.io/zone=north
namespace: shop
nodeGroups:
- failures:
  - cause: pvc
    subject: data
  nodeCount: 1
  nodes:
  - elm
notes:
- A volume cannot move. If that node or zone is gone for good, restore the data into
  a new claim.
obstacle: the lack of a node with topology.kubernetes.io/zone=north
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the claim data has the volume disk, which only nodes with topology.kubernetes.io/zone=north
  can reach, and there is no such node
totalNodes: 1
workload:
  kind: Deployment
  name: web
