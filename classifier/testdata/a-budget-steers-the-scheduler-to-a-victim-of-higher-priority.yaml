blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 2
  nodes:
  - db-1
  - db-2
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
- cause: resource
  detail: the pod requests 2 cpu, and db-1 and db-2 have none free
  nodeCount: 2
  nodes:
  - db-1
  - db-2
  shortage:
    free: "0"
    requested: "2"
    resource: cpu
    total: "4"
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: eviction
  nodes:
  - db-2
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  victims:
  - name: large
    namespace: shop
    node: db-2
  warning: The scheduler then evicts the pod large from db-2.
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
headline: the pod does not tolerate the taint dedicated=database:NoSchedule on db-1
  and db-2
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  - cause: resource
    subject: cpu
  nodeCount: 2
  nodes:
  - db-1
  - db-2
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
priority: 1000
priorityClass: urgent
severity: critical
summary: 'the pod does not tolerate the taint dedicated=database:NoSchedule on db-1
  and db-2; also in the way: too little free cpu'
totalNodes: 2
why: 'Also in the way: too little free cpu.'
workload:
  kind: Deployment
  name: web
