blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=web:NoSchedule
  nodeCount: 1
  nodes:
  - c
  taint:
    effect: NoSchedule
    key: dedicated
    value: web
- cause: taint
  detail: the pod does not tolerate the taint CriticalAddonsOnly=true:NoSchedule,
    which means that the node is kept for the cluster's own add-ons
  nodeCount: 1
  nodes:
  - b
  taint:
    effect: NoSchedule
    key: CriticalAddonsOnly
    value: "true"
- cause: taint
  detail: the pod does not tolerate the taint dedicated=pci:NoSchedule
  nodeCount: 1
  nodes:
  - a
  taint:
    effect: NoSchedule
    key: dedicated
    value: pci
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"web"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - c
  title: Tolerate dedicated=web:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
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
            value: web
groupKey: taint/dedicated=web:NoSchedule
headline: it does not tolerate dedicated=web:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=web:NoSchedule
  nodeCount: 1
  nodes:
  - c
- failures:
  - cause: taint
    subject: CriticalAddonsOnly=true:NoSchedule
  nodeCount: 1
  nodes:
  - b
- failures:
  - cause: taint
    subject: dedicated=pci:NoSchedule
  nodeCount: 1
  nodes:
  - a
obstacle: the taint dedicated=web:NoSchedule
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: c would fit, but the pod does not tolerate its taint dedicated=web:NoSchedule
totalNodes: 3
why: c would fit.
workload:
  kind: Deployment
  name: web
