blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  pools:
  - database
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"payments"},{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector eks.amazonaws.com/nodegroup: "database".'
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"payments"}]}}}}'
  verified: true
  warning: The pod tolerates another value of dedicated. If that is for a pool which
    has no nodes now, bring that pool back instead.
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: payments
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
  pool: database
notes:
- The pod's toleration for dedicated has the value "payments", but the taint's value
  is "database".
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: database
severity: critical
summary: the only node of the pool database would fit, but the pod does not tolerate
  its taint dedicated=database:NoSchedule
totalNodes: 1
why: The only node of the pool database would fit.
workload:
  kind: Deployment
  name: web
