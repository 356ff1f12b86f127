blockers:
- cause: taint
  detail: the pod does not tolerate the taint experiment=true:NoSchedule
  nodeCount: 1
  nodes:
  - worker-1
  taint:
    effect: NoSchedule
    key: experiment
    value: "true"
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
cause: taint
change:
  at: "2026-03-02T10:00:00Z"
  by: kubectl-taint
  fields:
  - field: taints
    to: experiment=true:NoSchedule
  object:
    apiVersion: v1
    kind: Node
    name: worker-1
  summary: worker-1 was tainted experiment=true:NoSchedule
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"experiment","operator":"Equal","value":"true"}]}}}}'
  impact: none
  nodes:
  - worker-1
  title: Tolerate experiment=true:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  warning: 'worker-1 has had the taint experiment only since 2026-03-02 10:00 UTC,
    and unpend does not know that key. It may mark maintenance or a node that is going
    away: find out before you tolerate or remove it.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: experiment
            operator: Equal
            value: "true"
groupKey: taint/experiment=true:NoSchedule
headline: it does not tolerate experiment=true:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: experiment=true:NoSchedule
  nodeCount: 1
  nodes:
  - worker-1
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint experiment=true:NoSchedule
pendingPods: 1
pods:
- web-again-0
severity: critical
summary: worker-1 would fit, but the pod does not tolerate its taint experiment=true:NoSchedule
totalNodes: 2
why: worker-1 would fit.
workarounds:
- actions:
  - untaint
  - revert
  appliedBy: admin
  commands:
  - kubectl taint node worker-1 experiment=true:NoSchedule-
  impact: none
  nodes:
  - worker-1
  title: Remove the taint experiment=true:NoSchedule from worker-1
  undo:
  - kubectl taint node worker-1 experiment=true:NoSchedule
  verified: true
  warning: 'This opens worker-1 to every workload. worker-1 has had the taint experiment
    only since 2026-03-02 10:00 UTC, and unpend does not know that key. It may mark
    maintenance or a node that is going away: find out before you tolerate or remove
    it.'
workload:
  kind: Deployment
  name: web
