blockers:
- cause: selector
  detail: the pod's nodeSelector asks for storage=spining; these nodes have storage=spinning
    (1) and storage=ssd (1)
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
cause: selector
fixes:
- actions:
  - restart
  appliedBy: team
  commands:
  - kubectl -n shop delete pod web-0 --ignore-not-found --wait=false
  detail: The template has changed since they were made, and a ReplicaSet does not
    replace a Pending pod by itself.
  impact: none
  nodes:
  - worker-2
  title: Replace the stuck pods with ones from the current template
  verified: false
groupKey: selector/storage=spining
headline: the pod's nodeSelector asks for storage=spining, which no node has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: storage=spining
  nodeCount: 2
  nodes:
  - worker-1
  - worker-2
obstacle: the lack of a node with storage=spining
pendingPods: 1
pods:
- web-0
severity: critical
summary: 'the pod''s nodeSelector asks for storage=spining, which no node has: probably
  storage=spinning was meant'
totalNodes: 2
unchecked:
- The pod differs from the template of its ReplicaSet, which has been edited since.
  If a webhook made the difference, a new pod will have it too, so no fix is verified.
why: Probably storage=spinning was meant.
workload:
  kind: ReplicaSet
  name: web
