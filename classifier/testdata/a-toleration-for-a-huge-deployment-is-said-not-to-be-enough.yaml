blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - worker-0000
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
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  warning: 'This is needed, but not enough for more than 110 of the 2147483647 replicas:
    what remains is too few free pod slots on worker-0000.'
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
  - investigate
  appliedBy: team
  commands:
  - kubectl -n shop get deployment web -o yaml
  detail: So many may be a slip in the manifest, or an autoscaler without a sensible
    maximum.
  impact: none
  title: Check that the Deployment is meant to have 2147483647 pods
  verified: false
groupKey: taint/dedicated=database:NoSchedule
headline: it does not tolerate dedicated=database:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - worker-0000
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: worker-0000 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 1
unchecked:
- The Deployment wants 2147483647 pods, and unpend simulates at most 20000 new ones.
  Nothing beyond that is verified.
why: worker-0000 would fit.
workload:
  kind: Deployment
  name: web
