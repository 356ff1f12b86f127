blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
- cause: selector
  detail: the pod's nodeSelector asks for disk=ssd; this node has no label disk
  nodeCount: 1
  nodes:
  - worker-1
cause: taint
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
  - worker-1
  title: Replace the stuck pods with ones from the current template
  verified: false
groupKey: taint/dedicated=database:NoSchedule
headline: it does not tolerate dedicated=database:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
- failures:
  - cause: selector
    subject: disk=ssd
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 2
unchecked:
- The pod differs from the template of its ReplicaSet, which has been edited since.
  If a webhook made the difference, a new pod will have it too, so no fix is verified.
why: db-1 would fit.
workarounds:
- actions:
  - untaint
  appliedBy: admin
  commands:
  - kubectl taint node db-1 dedicated=database:NoSchedule-
  impact: none
  nodes:
  - db-1
  title: Remove the taint dedicated=database:NoSchedule from db-1
  undo:
  - kubectl taint node db-1 dedicated=database:NoSchedule
  verified: false
  warning: This opens db-1 to every workload.
workload:
  kind: ReplicaSet
  name: web
