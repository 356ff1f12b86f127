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
  detail: the pod's nodeSelector asks for role=db; these nodes have no label role
  nodeCount: 2
  nodes:
  - cache-1
  - cache-2
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: database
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
    subject: role=db
  nodeCount: 2
  nodes:
  - cache-1
  - cache-2
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 3
why: db-1 would fit.
workload:
  kind: Deployment
  name: web
