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
  - kubectl patch nodepool batch --type=merge -p '{"spec":{"limits":{"cpu":"2"}}}'
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"workload","operator":"Equal","value":"batch"}]}}}}'
  detail: Karpenter then adds to the pool batch, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - batch
  title: 'Raise the limits of the pool batch: cpu from 0 to 2, and tolerate workload=batch:NoSchedule'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  - kubectl patch nodepool batch --type=merge -p '{"spec":{"limits":{"cpu":"0"}}}'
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
groupKey: taint/workload=batch:NoSchedule
headline: the pod does not tolerate the taint workload=batch:NoSchedule of the pool
  batch
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: workload=batch:NoSchedule
  - cause: pool-limit
    subject: cpu
  newNode: true
  nodeCount: 0
  pool: batch
obstacle: the taint workload=batch:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: batch
severity: critical
summary: 'the pod does not tolerate the taint workload=batch:NoSchedule of the pool
  batch; also in the way: the limit of the pool batch'
totalNodes: 0
why: 'Also in the way: the limit of the pool batch.'
workload:
  kind: Deployment
  name: web
