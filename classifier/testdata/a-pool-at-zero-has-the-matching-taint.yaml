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
- cause: selector
  detail: the pod's nodeSelector asks for workload=batch; this node has no label workload
  nodeCount: 1
  nodes:
  - worker-1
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
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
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
  - cause: selector
    subject: workload=batch
  nodeCount: 1
  nodes:
  - worker-1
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
