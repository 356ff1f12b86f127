blockers:
- cause: selector
  detail: the pod's nodeSelector asks for team=anlytics, and the pool general offers
    only team=shared
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for team=anlytics; this node has team=shared
    (1)
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for team=anlytics, and the pool analysts offers
    only team=analytics
  newNode: true
  nodeCount: 0
  pools:
  - analysts
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"team":"analytics"}}}}}'
  detail: Karpenter then adds to the pool analysts, and the cloud must still deliver
    the machines.
  impact: none
  pools:
  - analysts
  title: Correct team=anlytics to team=analytics
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"team":"anlytics"}}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          nodeSelector:
            team: analytics
groupKey: selector/team=anlytics
headline: the pod's nodeSelector asks for team=anlytics, which no node or pool has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: team=anlytics
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: team=anlytics
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
- failures:
  - cause: selector
    subject: team=anlytics
  newNode: true
  nodeCount: 0
  pool: analysts
obstacle: the lack of a node with team=anlytics
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the pod''s nodeSelector asks for team=anlytics, which no node or pool has:
  probably team=analytics was meant, as in the pool analysts'
totalNodes: 1
workload:
  kind: Deployment
  name: web
