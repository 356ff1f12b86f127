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
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
- cause: taint
  detail: the pod does not tolerate the taint tier=frontend:NoSchedule of the pool
    web
  newNode: true
  nodeCount: 0
  pools:
  - web
  taint:
    effect: NoSchedule
    key: tier
    value: frontend
cause: taint
fixes:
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
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoExecute","key":"workload","operator":"Equal","value":"batch"}]}}}}'
  verified: true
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
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
- failures:
  - cause: taint
    subject: tier=frontend:NoSchedule
  newNode: true
  nodeCount: 0
  pool: web
notes:
- The pod's toleration for workload has the effect NoExecute, but the taint's effect
  is NoSchedule.
obstacle: the taint workload=batch:NoSchedule
pendingPods: 1
pods:
- web-first-0
pool: batch
severity: critical
summary: the pool batch would start a node, but the pod does not tolerate its taint
  workload=batch:NoSchedule
totalNodes: 1
why: The pool batch would start a node.
workload:
  kind: Deployment
  name: web
