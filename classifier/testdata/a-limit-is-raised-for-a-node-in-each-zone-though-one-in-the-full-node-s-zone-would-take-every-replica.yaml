blockers:
- cause: taint
  detail: the pod does not tolerate the taint workload=web:NoSchedule
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  taint:
    effect: NoSchedule
    key: workload
    value: web
- cause: taint
  detail: the pod does not tolerate the taint workload=web:NoSchedule of the pool
    general
  newNode: true
  nodeCount: 0
  pools:
  - general
  taint:
    effect: NoSchedule
    key: workload
    value: web
- cause: resource
  detail: the pod requests 500m cpu, and the only node of the pool general has only
    100m free
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
  shortage:
    free: 100m
    requested: 500m
    resource: cpu
    total: "4"
cause: taint
fixes:
- actions:
  - change-pool
  - tolerate
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"16"}}}'
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"workload","operator":"Equal","value":"web"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have. Karpenter then adds
    to the pool general, and the cloud must still deliver the machines.
  impact: none
  pools:
  - general
  title: 'Raise the limits of the pool general: cpu from 4 to 16, and tolerate workload=web:NoSchedule'
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  - kubectl patch nodepool general --type=merge -p '{"spec":{"limits":{"cpu":"4"}}}'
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
            value: web
groupKey: taint/workload=web:NoSchedule
headline: the pod does not tolerate the taint workload=web:NoSchedule on the only
  node of the pool general
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: workload=web:NoSchedule
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
- failures:
  - cause: taint
    subject: workload=web:NoSchedule
  - cause: pool-limit
    subject: cpu
  newNode: true
  nodeCount: 0
  pool: general
obstacle: the taint workload=web:NoSchedule
pendingPods: 3
pods:
- web-first-0
- web-first-1
- web-first-2
pool: general
severity: critical
summary: 'the pod does not tolerate the taint workload=web:NoSchedule on the only
  node of the pool general; also in the way: too little free cpu'
totalNodes: 1
why: 'Also in the way: too little free cpu.'
workload:
  kind: Deployment
  name: web
