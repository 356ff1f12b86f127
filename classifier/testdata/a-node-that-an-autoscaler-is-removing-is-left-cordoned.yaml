blockers:
- cause: cordon
  detail: worker-1 is cordoned
  nodeCount: 1
  nodes:
  - worker-1
- cause: taint
  detail: the pod does not tolerate the taint ToBeDeletedByClusterAutoscaler=1:NoSchedule,
    which means that the cluster autoscaler is removing the node
  nodeCount: 1
  nodes:
  - worker-1
  taint:
    effect: NoSchedule
    key: ToBeDeletedByClusterAutoscaler
    value: "1"
cause: cordon
fixes:
- actions:
  - wait
  appliedBy: admin
  detail: 'Leave the cordon: the cluster autoscaler is removing the node.'
  impact: none
  title: Wait for the node that replaces it, or add one
  verified: false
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
groupKey: cordon
headline: worker-1 is cordoned
namespace: shop
nodeGroups:
- failures:
  - cause: cordon
    subject: cordoned
  - cause: taint
    subject: ToBeDeletedByClusterAutoscaler=1:NoSchedule
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the cordon on worker-1
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'worker-1 is cordoned; also in the way: the taint ToBeDeletedByClusterAutoscaler=1:NoSchedule'
totalNodes: 1
why: 'Also in the way: the taint ToBeDeletedByClusterAutoscaler=1:NoSchedule.'
workload:
  kind: Deployment
  name: web
