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
- cause: taint
  detail: the pod does not tolerate the taint dedicated=pci:NoSchedule
  nodeCount: 1
  nodes:
  - pci-1
  taint:
    effect: NoSchedule
    key: dedicated
    value: pci
- cause: taint
  detail: the pod does not tolerate the taint tenant=a:NoSchedule
  nodeCount: 1
  nodes:
  - a-1
  taint:
    effect: NoSchedule
    key: tenant
    value: a
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated"}]}}}}'
  verified: true
  warning: 'Every node that the pod could use is reserved, and nothing shows which
    are meant for it: check that these are.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: database
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"pci"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - pci-1
  title: Tolerate dedicated=pci:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated"}]}}}}'
  verified: true
  warning: 'Every node that the pod could use is reserved, and nothing shows which
    are meant for it: check that these are.'
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: pci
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
  - cause: taint
    subject: dedicated=pci:NoSchedule
  nodeCount: 1
  nodes:
  - pci-1
- failures:
  - cause: taint
    subject: tenant=a:NoSchedule
  nodeCount: 1
  nodes:
  - a-1
notes:
- 'The pod''s toleration for dedicated has no value, which without operator: Exists
  matches only an empty one, and the taint''s value is "database".'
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
