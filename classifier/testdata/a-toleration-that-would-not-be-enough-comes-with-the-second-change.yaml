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
cause: taint
fixes:
- appliedBy: team
  commands:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}],"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule, and lower the cpu request from 6
    to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"6"}}}],"tolerations":null}}}}'
  verified: true
  warning: 'Do this only if the pod really needs no more: on a busy node it is slowed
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
- appliedBy: admin
  commands:
  - kubectl taint node db-1 dedicated=database:NoSchedule-
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"4"}}}]}}}}'
  nodes:
  - db-1
  title: Remove the taint dedicated=database:NoSchedule from db-1, and lower the cpu
    request from 6 to 4
  undo:
  - kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"6"}}}]}}}}'
  - kubectl taint node db-1 dedicated=database:NoSchedule
  verified: true
  warning: 'This opens db-1 to every workload. Do this only if the pod really needs
    no more: on a busy node it is slowed down or evicted when it uses more than it
    requests.'
  yaml: |
    spec:
      template:
        spec:
          containers:
          - name: app
            resources:
              requests:
                cpu: "4"
groupKey: taint/dedicated=database:NoSchedule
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
summary: 'the pod does not tolerate the taint dedicated=database:NoSchedule on db-1;
  also in the way: too little free cpu'
totalNodes: 1
workload:
  kind: Deployment
  name: web
