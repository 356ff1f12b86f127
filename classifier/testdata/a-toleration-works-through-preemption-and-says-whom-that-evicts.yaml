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
- cause: resource
  detail: the pod requests 2 cpu, and db-1 has none free
  nodeCount: 1
  nodes:
  - db-1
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
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  victims:
  - namespace: other
    node: db-1
  warning: The scheduler then evicts a pod in the namespace other from db-1, and breaks
    the disruption budget other/keep-reports.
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
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  - cause: resource
    subject: cpu
  nodeCount: 1
  nodes:
  - db-1
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-first-0
priority: 1000
priorityClass: urgent
severity: critical
summary: 'the pod does not tolerate the taint dedicated=database:NoSchedule on db-1;
  also in the way: too little free cpu'
totalNodes: 1
why: 'Also in the way: too little free cpu.'
workload:
  kind: Deployment
  name: web
