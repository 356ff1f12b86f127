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
  detail: the pod requests 6 cpu, more than db-1 has at all (4 cpu)
  nodeCount: 1
  nodes:
  - db-1
  shortage:
    free: "4"
    requested: "6"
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
  impact: none
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
  warning: 'This is needed, but not enough: what remains is too little free cpu on
    db-1.'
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
  - tolerate
  - add-capacity
  appliedBy: admin
  capacity:
    allocatable:
      cpu: "6"
    like: db-1
    nodes: 1
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: 'A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have. More nodes like db-1
    would not help: even empty, it cannot hold one pod. The size is what must be allocatable,
    with room for its DaemonSets.'
  impact: none
  title: Tolerate dedicated=database:NoSchedule, and add 1 node with at least 6 cpu
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: false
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
severity: critical
summary: 'the pod does not tolerate the taint dedicated=database:NoSchedule on db-1;
  also in the way: too little free cpu'
totalNodes: 1
why: 'Also in the way: too little free cpu.'
workarounds:
- actions:
  - tolerate
  - lower-request
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}],"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule, and lower the cpu request from 6
    to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"6"}}}],"tolerations":null}}}}'
  verified: true
  warning: 'This gives up part of what the pod asked for: on a busy node it is slowed
    down or evicted when it uses more than it requests.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: "4"
          tolerations:
          - effect: NoSchedule
            key: dedicated
            operator: Equal
            value: database
- actions:
  - untaint
  - lower-request
  appliedBy: admin
  commands:
  - kubectl taint node db-1 dedicated=database:NoSchedule-
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}}}'
  impact: none
  nodes:
  - db-1
  title: Remove the taint dedicated=database:NoSchedule from db-1, and lower the cpu
    request from 6 to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"6"}}}]}}}}'
  - kubectl taint node db-1 dedicated=database:NoSchedule
  verified: true
  warning: 'This opens db-1 to every workload. This gives up part of what the pod
    asked for: on a busy node it is slowed down or evicted when it uses more than
    it requests.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: "4"
workload:
  kind: Deployment
  name: web
