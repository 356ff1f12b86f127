blockers:
- cause: taint
  detail: the pod does not tolerate the taint tier=services:NoSchedule of the pool
    services
  newNode: true
  nodeCount: 0
  pools:
  - services
  taint:
    effect: NoSchedule
    key: tier
    value: services
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"tier","operator":"Equal","value":"services"}]}}}}'
  detail: Karpenter then adds to the pool services, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - services
  title: Tolerate tier=services:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: tier
            operator: Equal
            value: services
groupKey: taint/tier=services:NoSchedule
headline: it does not tolerate tier=services:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: tier=services:NoSchedule
  newNode: true
  nodeCount: 0
  pool: services
obstacle: the taint tier=services:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: services
severity: critical
summary: the pool services would start a node, but the pod does not tolerate its taint
  tier=services:NoSchedule
totalNodes: 0
why: The pool services would start a node.
workload:
  kind: Deployment
  name: web
