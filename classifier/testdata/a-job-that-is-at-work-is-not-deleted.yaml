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
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have. A Job''s template cannot
    be changed: put this in its manifest, delete it and create it again.'
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  verified: false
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
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-0
severity: warning
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 1
why: db-1 would fit.
workarounds:
- actions:
  - untaint
  appliedBy: admin
  commands:
  - kubectl taint node db-1 dedicated=database:NoSchedule-
  impact: none
  nodes:
  - db-1
  title: Remove the taint dedicated=database:NoSchedule from db-1
  undo:
  - kubectl taint node db-1 dedicated=database:NoSchedule
  verified: true
  warning: This opens db-1 to every workload.
workload:
  kind: Job
  name: web
