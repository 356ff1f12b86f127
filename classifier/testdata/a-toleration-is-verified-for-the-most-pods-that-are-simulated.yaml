blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 200
  nodes:
  - worker-0000
  - worker-0001
  - worker-0002
  - worker-0003
  - worker-0004
  - worker-0005
  - worker-0006
  - worker-0007
  - worker-0008
  - worker-0009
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
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - worker-0000
  - worker-0001
  - worker-0002
  - worker-0003
  - worker-0004
  - worker-0005
  - worker-0006
  - worker-0007
  - worker-0008
  - worker-0009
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
  nodeCount: 200
  nodes:
  - worker-0000
  - worker-0001
  - worker-0002
  - worker-0003
  - worker-0004
  - worker-0005
  - worker-0006
  - worker-0007
  - worker-0008
  - worker-0009
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: worker-0000, worker-0001, worker-0002 and 197 more would fit, but the pod
  does not tolerate their taint dedicated=database:NoSchedule
totalNodes: 200
why: worker-0000, worker-0001, worker-0002 and 197 more would fit.
workload:
  kind: Deployment
  name: web
