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
- cause: selector
  detail: the pod's nodeSelector asks for topology.kubernetes.io/zone=b; this node
    has topology.kubernetes.io/zone=a (1)
  nodeCount: 1
  nodes:
  - worker-1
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
  warning: 'The pod selects only a zone or a platform, which does not show that these
    nodes are meant for it: ask their owners, or add an ordinary node that it selects.'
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
  pool: database
- failures:
  - cause: selector
    subject: topology.kubernetes.io/zone=b
  nodeCount: 1
  nodes:
  - worker-1
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: database
severity: critical
summary: the only node of the pool database would fit, but the pod does not tolerate
  its taint dedicated=database:NoSchedule
totalNodes: 2
why: The only node of the pool database would fit.
workload:
  kind: Deployment
  name: web
