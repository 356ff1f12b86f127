blockers:
- cause: selector
  detail: the pod's nodeSelector asks for role=frontend, and the pool general does
    not define the label role
  newNode: true
  nodeCount: 0
  pools:
  - general
- cause: selector
  detail: the pod's nodeSelector asks for role=frontend; this node has no label role
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pools:
  - general
cause: selector
fixes:
- actions:
  - change-pool
  appliedBy: admin
  commands:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"template":{"metadata":{"labels":{"role":"frontend"}}}}}'
  detail: Karpenter then adds to the pool general, and the cloud must still deliver
    the machines.
  impact: eviction
  pools:
  - general
  title: Give the pool general the label role=frontend
  undo:
  - kubectl patch nodepool general --type=merge -p '{"spec":{"template":{"metadata":{"labels":{"role":null}}}}}'
  verified: true
  warning: 'Karpenter then replaces the pool''s 1 node, and evicts the pods on it.
    So does the undo. Do this only if the label is true of all its nodes: other workloads
    may go by it too.'
groupKey: selector/role=frontend
namespace: shop
nodeGroups:
- failures:
  - cause: selector
    subject: role=frontend
  newNode: true
  nodeCount: 0
  pool: general
- failures:
  - cause: selector
    subject: role=frontend
  nodeCount: 1
  nodes:
  - ip-10-0-0-1
  pool: general
obstacle: the lack of a node with role=frontend
pendingPods: 1
pods:
- web-first-0
severity: critical
summary: the pod's nodeSelector asks for role=frontend, and the pool general does
  not define the label role
totalNodes: 1
workarounds:
- actions:
  - drop-selector
  appliedBy: team
  commands:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":null}}}}'
  impact: none
  nodes:
  - ip-10-0-0-1
  title: Drop the requirement role=frontend
  undo:
  - kubectl -n shop patch deployment web --type=merge -p '{"spec":{"template":{"spec":{"nodeSelector":{"role":"frontend"}}}}}'
  verified: true
  warning: The pods may then run on nodes that lack whatever that requirement was
    there for.
  yaml: |
    spec:
      template:
        spec:
          nodeSelector: null
workload:
  kind: Deployment
  name: web
