blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoExecute
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoExecute
    key: dedicated
    value: database
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoExecute","key":"dedicated","operator":"Equal","value":"database"},{"effect":"NoSchedule","key":"example-key","operator":"Exists"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoExecute
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"},{"effect":"NoSchedule","key":"example-key","operator":"Exists"}]}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoExecute
            key: dedicated
            operator: Equal
            value: database
          - effect: NoSchedule
            key: example-key
            operator: Exists
groupKey: taint/dedicated=database:NoExecute
headline: it does not tolerate dedicated=database:NoExecute
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoExecute
  nodeCount: 1
  nodes:
  - db-1
notes:
- The pod's toleration for dedicated has the effect NoSchedule, but the taint's effect
  is NoExecute.
- The pod tolerates example-key, but no node has a taint with that key.
obstacle: the taint dedicated=database:NoExecute
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoExecute
totalNodes: 1
why: db-1 would fit.
workload:
  kind: Deployment
  name: web
