blockers:
- cause: taint
  detail: the pod does not tolerate the taint workload=batch:NoSchedule of the pool
    batch
  newNode: true
  nodeCount: 0
  pools:
  - batch
  taint:
    effect: NoSchedule
    key: workload
    value: batch
cause: taint
fixes:
- actions:
  - change-pool
  - tolerate
  appliedBy: admin
  commands:
  - kubectl patch nodepool batch --type=merge -p '{"spec":{"limits":{"cpu":"6"}}}'
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"workload","operator":"Equal","value":"batch"}]}}}}'
  detail: Karpenter then adds to the pool batch, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - batch
  title: 'Raise the limits of the pool batch: cpu from 4 to 6, and tolerate workload=batch:NoSchedule'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  - kubectl patch nodepool batch --type=merge -p '{"spec":{"limits":{"cpu":"4"}}}'
  verified: true
  warning: The limit may be there to cap the bill.
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: workload
            operator: Equal
            value: batch
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"workload","operator":"Equal","value":"batch"}]}}}}'
  detail: Karpenter then adds to the pool batch, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - batch
  title: Tolerate workload=batch:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  warning: What is left of the cpu limit of the pool batch may be too little for the
    machines that it has.
  yaml: |
    spec:
      template:
        spec:
          tolerations:
          - effect: NoSchedule
            key: workload
            operator: Equal
            value: batch
groupKey: taint/workload=batch:NoSchedule
headline: it does not tolerate workload=batch:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: workload=batch:NoSchedule
  newNode: true
  nodeCount: 0
  pool: batch
obstacle: the taint workload=batch:NoSchedule
pendingPods: 3
pods:
- web-first-0
- web-first-1
- web-first-2
pool: batch
severity: critical
summary: the pool batch would start a node, but the pod does not tolerate its taint
  workload=batch:NoSchedule
totalNodes: 0
why: The pool batch would start a node.
workload:
  kind: Deployment
  name: web
