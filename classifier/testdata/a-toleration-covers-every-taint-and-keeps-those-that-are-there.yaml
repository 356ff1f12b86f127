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
  detail: the pod does not tolerate the taint batch=true:NoExecute
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoExecute
    key: batch
    value: "true"
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"ssd","operator":"Exists"},{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"},{"effect":"NoExecute","key":"batch","operator":"Equal","value":"true"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add the nodeSelector dedicated: "database".'
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule and batch=true:NoExecute
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"ssd","operator":"Exists"}]}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: ssd
            operator: Exists
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: database
          - effect: NoExecute
            key: batch
            operator: Equal
            value: "true"
groupKey: taint/dedicated=database:NoSchedule
headline: it does not tolerate dedicated=database:NoSchedule and batch=true:NoExecute
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  - cause: taint
    subject: batch=true:NoExecute
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taints dedicated=database:NoSchedule
  and batch=true:NoExecute
totalNodes: 1
why: db-1 would fit.
workload:
  kind: Deployment
  name: web
