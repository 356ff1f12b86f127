blockers:
- cause: rejected
  detail: the pod names the PriorityClass urgent, which does not exist
  nodeCount: 0
cause: rejected
fixes:
- actions:
  - change-admission
  appliedBy: admin
  impact: none
  title: Create the PriorityClass urgent, or have the template name another
  verified: false
- actions:
  - restart
  appliedBy: team
  commands:
  - kubectl -n shop annotate replicaset web-first unpend.dev/retry=now --overwrite
  - kubectl -n shop annotate replicaset web-first unpend.dev/retry-
  detail: After failed creates it waits up to 17 minutes between tries. The commands
    leave nothing behind.
  impact: none
  title: Unless the template changed, make the controller try again afterwards
  verified: false
groupKey: rejected/priority-class-missing/urgent
namespace: shop
obstacle: the missing PriorityClass urgent
pendingPods: 1
priorityClass: urgent
schedulerMessage: 'pods "web-first-x" is forbidden: no PriorityClass with name urgent
  was found'
severity: critical
summary: the pod names the PriorityClass urgent, which does not exist
totalNodes: 0
workload:
  kind: Deployment
  name: web
