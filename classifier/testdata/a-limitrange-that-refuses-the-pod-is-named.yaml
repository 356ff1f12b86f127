blockers:
- cause: rejected
  detail: 'the LimitRange defaults refuses the pod: container app has a cpu limit
    of 3, and the maximum is 2'
  nodeCount: 0
cause: rejected
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop describe limitrange
  title: Bring the pod's requests and limits within the LimitRange
  verified: false
- appliedBy: team
  commands:
  - kubectl -n shop annotate replicaset web-first unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate replicaset web-first unpend.dev/retry-
  detail: After failed creates it waits up to 17 minutes between tries. The commands
    leave nothing behind.
  title: Unless the template changed, make the controller try again afterwards
  verified: false
groupKey: rejected/limit-range/shop/defaults
namespace: shop
obstacle: the LimitRange defaults
pendingPods: 1
schedulerMessage: 'pods "web-first-x" is forbidden: maximum cpu usage per Container
  is 2, but limit is 3'
summary: 'the LimitRange defaults refuses the pod: container app has a cpu limit of
  3, and the maximum is 2'
totalNodes: 1
workload:
  kind: Deployment
  name: web
