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
cause: taint
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch pod web --type=json -p '[{"op":"add","path":"/spec/tolerations/-","value":{"key":"dedicated","operator":"Equal","value":"database","effect":"NoSchedule"}}]'
  detail: A toleration allows these nodes but does not choose them. To keep the pods
    there, add a nodeSelector for a label that only they have.
  impact: none
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  verified: true
  warning: 'There is no undo: a toleration cannot be taken off a pod, short of recreating
    it.'
  yaml: |
    spec:
      tolerations:
      - effect: NoSchedule
        key: other
        operator: Exists
      - effect: NoSchedule
        key: dedicated
        operator: Equal
        value: database
groupKey: taint/dedicated=database:NoSchedule
headline: it does not tolerate dedicated=database:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
notes:
- The pod tolerates other, but no node has a taint with that key.
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web
severity: warning
summary: db-1 would fit, but the pod does not tolerate its taint dedicated=database:NoSchedule
totalNodes: 1
why: db-1 would fit.
workload:
  kind: Pod
  name: web
