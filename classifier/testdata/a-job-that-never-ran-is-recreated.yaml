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
  - kubectl -n shop get job web -o json | kubectl patch --local -f - -p '{"spec":{"selector":null,"template":{"metadata":{"labels":{"batch.kubernetes.io/controller-uid":null,"controller-uid":null}},"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
    -o json | kubectl replace --force -f -
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop get job web -o json | kubectl patch --local -f - -p '{"spec":{"selector":null,"template":{"metadata":{"labels":{"batch.kubernetes.io/controller-uid":null,"controller-uid":null}},"spec":{"tolerations":null}}}}'
    -o json | kubectl replace --force -f -
  verified: true
  warning: A Job's template cannot be changed, so this deletes the job and creates
    a changed copy.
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
workload:
  kind: Job
  name: web
