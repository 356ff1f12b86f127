blockers:
- cause: taint
  detail: the pod does not tolerate the taint dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  pools:
  - database
  taint:
    effect: NoSchedule
    key: dedicated
    value: database
- cause: selector
  detail: the pod's nodeSelector asks for eks.amazonaws.com/nodegroup=database; this
    node has no label eks.amazonaws.com/nodegroup
  nodeCount: 1
  nodes:
  - worker-1
cause: taint
change:
  at: "2026-03-02T10:00:00Z"
  by: helm
  fields:
  - field: nodeSelector
    to: eks.amazonaws.com/nodegroup=database
  object:
    apiVersion: apps/v1
    kind: Deployment
    name: web
    namespace: shop
  summary: revision 2 set nodeSelector to eks.amazonaws.com/nodegroup=database
fixes:
- actions:
  - tolerate
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":[{"effect":"NoSchedule","key":"dedicated","operator":"Equal","value":"database"}]}}}}'
  impact: restart
  nodes:
  - db-1
  title: Tolerate dedicated=database:NoSchedule
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"tolerations":null}}}}'
  verified: true
  warning: This restarts the running pods.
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
headline: it does not tolerate dedicated=database:NoSchedule
namespace: shop
nodeGroups:
- failures:
  - cause: taint
    subject: dedicated=database:NoSchedule
  nodeCount: 1
  nodes:
  - db-1
  pool: database
- failures:
  - cause: selector
    subject: eks.amazonaws.com/nodegroup=database
  nodeCount: 1
  nodes:
  - worker-1
notes:
- A rollout is under way. Its old pods keep running until new ones are up, as maxUnavailable
  comes to 0.
obstacle: the taint dedicated=database:NoSchedule
pendingPods: 1
pods:
- web-second-0
pool: database
severity: info
summary: the only node of the pool database would fit, but the pod does not tolerate
  its taint dedicated=database:NoSchedule
totalNodes: 2
why: The only node of the pool database would fit.
workload:
  kind: Deployment
  name: web
