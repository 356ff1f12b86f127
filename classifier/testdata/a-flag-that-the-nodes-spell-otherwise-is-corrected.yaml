blockers:
- cause: selector
  detail: the pod's nodeSelector asks for edge=; this node has edge=true (1)
  nodeCount: 1
  nodes:
  - edge-1
cause: selector
fixes:
- actions:
  - correct
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"edge":"true"}}}}}'
  impact: none
  nodes:
  - edge-1
  title: Correct edge= to edge=true
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"edge":""}}}}}'
  verified: true
  yaml: |
    spec:
      template:
        spec:
          nodeSelector:
            edge: "true"
groupKey: selector/edge=
headline: the pod's nodeSelector asks for edge=, which no node has
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: edge=
  nodeCount: 1
  nodes:
  - edge-1
obstacle: the lack of a node with edge=
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: 'the pod''s nodeSelector asks for edge=, which no node has: probably edge=true
  was meant'
totalNodes: 1
workload:
  kind: Deployment
  name: web
