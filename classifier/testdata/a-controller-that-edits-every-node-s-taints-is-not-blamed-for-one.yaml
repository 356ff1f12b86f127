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
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"experiment","operator":"Equal","value":"true"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - worker-1
  title: Tolerate experiment=true:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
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
obstacle: the taint experiment=true:NoSchedule
pendingPods: 1
pods:
- web-again-0
severity: critical
summary: worker-1 would fit, but the pod does not tolerate its taint experiment=true:NoSchedule
totalNodes: 1
why: worker-1 would fit.
workload:
  kind: Deployment
  name: web
