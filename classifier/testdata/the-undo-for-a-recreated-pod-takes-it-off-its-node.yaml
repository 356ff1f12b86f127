blockers:
- cause: selector
  detail: the pod's nodeSelector asks for pool=generals; this node has pool=general
    (1)
  nodeCount: 1
  nodes:
  - a
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop get pod web -o json | kubectl patch --local -f - -p '{"spec":{"nodeSelector":{"pool":"general"}}}'
    -o json | kubectl replace --force -f -
  impact: none
  nodes:
  - a
  title: Correct pool=generals to pool=general
  undo:
  - kubectl -n shop get pod web -o json | kubectl patch --local -f - -p '{"spec":{"nodeName":null,"nodeSelector":{"pool":"generals"}}}'
    -o json | kubectl replace --force -f -
  verified: true
  warning: A pod's spec cannot be changed, so this deletes the pod and creates a changed
    copy.
  yaml: |
    spec:
      nodeSelector:
        pool: general
groupKey: selector/pool=generals
headline: the pod's nodeSelector asks for pool=generals, which no node has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: pool=generals
  nodeCount: 1
  nodes:
  - a
obstacle: the lack of a node with pool=generals
pendingPods: 1
pods:
- web
severity: warning
summary: 'the pod''s nodeSelector asks for pool=generals, which no node has: probably
  pool=general was meant'
totalNodes: 1
workload:
  kind: Pod
  name: web
