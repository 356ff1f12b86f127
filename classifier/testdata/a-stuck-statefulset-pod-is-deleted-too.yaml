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
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch statefulset web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}},"updateStrategy":{"rollingUpdate":{"partition":0}}}}'
  - kubectl -n shop delete pod web-0 --ignore-not-found --wait=false
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have. A StatefulSet does
    not replace a Pending pod by itself, so web-0 must be deleted.
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch statefulset web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}},"updateStrategy":{"rollingUpdate":null}}}'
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
      updateStrategy:
        rollingUpdate:
          partition: 0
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
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 1
why: db-1 would fit.
workload:
  kind: StatefulSet
  name: web
